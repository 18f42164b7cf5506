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
  depth: 1
reward:
  score: 0.02
  outcome: 1.0
  function: null
ppo:
  games: 256
  moves: 32
  minibatch: 256
  epochs: 1
  learning_rate: 0.003
  schedule: linear
  gamma: 1.0
  gae_lambda: 0.6
  luck: 0.25
  prune: 0.001
  clip: 0.2
  entropy: 0.01
  value_weight: 2.0
  max_grad_norm: 0.5
  alternatives: 0
pool:
  size: 8
  every: 100000
  share: 0.5
evaluation:
  every: 200000
  games: 2
  opponents: random
  rules: null
workers: 1
precision: auto
algorithm: alphazero
alphazero:
  games: 4
  moves: 10
  minibatch: 20
  epochs: 2
  learning_rate: 0.003
  schedule: stable-decay
  simulations: 2
  considered: 2
  depth: 1
  value_scale: 1.0
  td_lambda: 0.5
  value_weight: 10.0
  max_grad_norm: 1.0
