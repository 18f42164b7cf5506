# PPO self-play with the island network, which scores moves from the planes before them, in about five minutes on two cores.
steps: 2_000_000
network:
  kind: island
  depth: 2
reward:
  score: 0.02
ppo:
  games: 256
  minibatch: 384
  learning_rate: 3e-3
  schedule: stable-decay
  gae_lambda: 0.7
  prune: 0.01
  alternatives: 16
  entropy: 0.04
  value_weight: 1.0
evaluation:
  every: 500_000
