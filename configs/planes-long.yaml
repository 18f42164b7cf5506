# Trains the shipped `planes`: self-play in the standard two-player game, on the planes alone.
steps: 13_000_000
precision: bfloat16
checkpoint_seconds: 60
network:
  kind: island
  depth: 2
reward:
  score: 0.015
ppo:
  games: 384
  minibatch: 768
  learning_rate: 3e-3
  schedule: stable-decay
  gae_lambda: 0.7
  prune: 0.01
  alternatives: 0
  entropy: 0.05
  value_weight: 1.0
evaluation:
  every: 1_000_000
  games: 2000
  opponents: heuristic
