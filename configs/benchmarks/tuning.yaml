# All the tuning that the algorithms on hand-made features had: four learning rates each. The best is the default.
algorithms:
  - {algorithm: ppo, learning_rate: [1e-3, 3e-3, 1e-2, 3e-2]}
  - {algorithm: a2c, learning_rate: [1e-3, 3e-3, 1e-2, 3e-2]}
  - {algorithm: dqn, learning_rate: [1e-3, 3e-3, 1e-2, 3e-2]}
  - {algorithm: mlp-ppo, learning_rate: [3e-4, 1e-3, 3e-3, 1e-2]}
tasks: vs-heuristic-v0
seeds: [100]
scale: 0.5
