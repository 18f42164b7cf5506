# Gumbel AlphaZero by self-play, on the planes alone, in the standard two-player game.
algorithm: alphazero
steps: 1_800_000
network:
  kind: island
  depth: 2
reward:
  score: 0.025
  outcome: 0.25
alphazero:
  games: 256
  minibatch: 512
  learning_rate: 5e-3
  schedule: linear
evaluation:
  every: 300_000
