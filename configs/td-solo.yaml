# TD learning on a solo game that the exact solver can check: the benchmark's exact-small-v0.
algorithm: td
players: 1
rules: rules/tiny.yaml
steps: 8_000_000
td:
  games: 1024
  moves: 12
  learning_rate: 2e-3
  schedule: linear
  td_lambda: 0.1
  candidates: 12
  alternatives: 4
evaluation:
  every: 1_000_000
  opponents: greedy
