"""One module for each command. Each imports its extra only when it runs."""
