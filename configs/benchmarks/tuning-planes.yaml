# All the tuning that the algorithms of the main track had: four learning rates each. The best is the default.
algorithms:
  - {algorithm: planes-ppo, learning_rate: [1e-3, 3e-3, 1e-2, 3e-2]}
  - {algorithm: planes-a2c, learning_rate: [3e-4, 1e-3, 3e-3, 1e-2]}
  - {algorithm: planes-dqn, learning_rate: [3e-4, 1e-3, 3e-3, 1e-2]}
  - {algorithm: alphazero, learning_rate: [1e-3, 3e-3, 1e-2, 3e-2]}
tasks: vs-heuristic-100k-v0
seeds: [100]
scale: 0.5
