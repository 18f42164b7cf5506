"""Models that stored files need. They never change, and nothing builds on them."""
