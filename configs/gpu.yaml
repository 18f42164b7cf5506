# The planes alone, with a larger network and larger batches, for one GPU of 16 GB or more.
steps: 100_000_000
device: cuda
checkpoint_seconds: 60
network:
  kind: island
  width: 96
  depth: 3
reward:
  score: 0.015
ppo:
  games: 2048
  moves: 24
  minibatch: 2048
  learning_rate: 1.5e-3
  schedule: stable-decay
  gae_lambda: 0.7
  prune: 0.01
  alternatives: 32
  entropy: 0.05
  value_weight: 1.0
evaluation:
  every: 10_000_000
  games: 2000
  opponents: heuristic
