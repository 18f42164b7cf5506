# PPO self-play on the planes alone, with no hand-made features, in about five minutes on two cores.
steps: 3_000_000
network:
  kind: island
reward:
  score: 0.015
ppo:
  moves: 16
  minibatch: 512
  learning_rate: 4e-3
  schedule: stable-decay
  gae_lambda: 0.7
  prune: 0.01
  entropy: 0.05
  value_weight: 1.0
