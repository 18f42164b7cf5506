steps: 3_000_000
