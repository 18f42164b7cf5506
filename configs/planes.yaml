# PPO self-play on the planes alone, with no hand-made features, in about five minutes on two cores.
steps: 3_200_000
network:
  kind: island
  depth: 2
reward:
  score: 0.015
ppo:
  games: 384
  minibatch: 512
  learning_rate: 3e-3
  schedule: stable-decay
  gae_lambda: 0.7
  prune: 0.01
  entropy: 0.05
  value_weight: 1.0
evaluation:
  every: 400_000
