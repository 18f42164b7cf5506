format: 1
players:
- 2
- 3
rules:
- standard
- collect
steps: 320
seed: 0
opponent: pool
start_from: null
device: auto
threads: 1
checkpoint_seconds: 30.0
network:
  width: 32
  game_width: 4
  critic_width: 32
  trunk_layers: 0
  patterns: none
  coverage: true
  details: false
reward:
  score: 0.02
  outcome: 1.0
  function: null
ppo:
  games: 8
  moves: 10
  minibatch: 40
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
pool:
  size: 1
  every: 80
  share: 0.5
evaluation:
  every: 160
  games: 4
  opponents: greedy
