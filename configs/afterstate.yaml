# PPO self-play from random weights with the network of `ppo-v1`, in the standard two-player game.
steps: 600_000
network:
  kind: afterstate-policy
ppo:
  games: 128
  minibatch: 256
  schedule: stable-decay
  prune: 0.01
  entropy: 0.03
evaluation:
  every: 200_000
