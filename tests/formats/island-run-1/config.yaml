format: 1
players: 2
rules: standard
steps: 80
seed: 0
opponent: self
start_from: null
device: auto
threads: 1
checkpoint_seconds: 30.0
network:
  kind: island
  width: 2
  depth: 2
reward:
  score: 0.02
  outcome: 1.0
  function: null
ppo:
  games: 4
  moves: 10
  minibatch: 20
  epochs: 1
  learning_rate: 0.003
  schedule: stable-decay
  gamma: 1.0
  gae_lambda: 0.6
  luck: 0.25
  prune: 0.001
  clip: 0.2
  entropy: 0.01
  value_weight: 2.0
  max_grad_norm: 0.5
pool:
  size: 8
  every: 100000
  share: 0.5
evaluation:
  every: 200000
  games: 2
  opponents: random
  rules: choose
workers: 1
precision: float32
