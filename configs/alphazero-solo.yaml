# Gumbel AlphaZero on a solo game that the exact solver can check: the benchmark's exact-small-v0.
algorithm: alphazero
players: 1
rules: rules/tiny.yaml
steps: 1_000_000
network:
  kind: island
  depth: 2
reward:
  score: 0.033
  outcome: 0
evaluation:
  every: 100_000
  opponents: optimal
