# TD learning on a solo game that the exact solver can check: the benchmark's exact-small-v0.
algorithm: td
players: 1
rules: rules/tiny.yaml
steps: 6_000_000
td:
  games: 512
  minibatch: 1024
  epochs: 1
evaluation:
  every: 1_000_000
  opponents: greedy
