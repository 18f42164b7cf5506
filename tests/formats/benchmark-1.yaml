format: 1
algorithms:
  - a2c
  - {name: slow, algorithm: ppo, learning_rate: 1e-4}
tasks: [solo-v0, self-play-v0]
seeds: [0, 7]
scale: 0.5
purpose: tuning
