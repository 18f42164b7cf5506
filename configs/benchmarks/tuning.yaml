# All the tuning that the shipped algorithms had: four learning rates each. The best is the algorithm's default.
algorithms:
  - {name: ppo 1e-3, algorithm: ppo, learning_rate: 1e-3}
  - {name: ppo 3e-3, algorithm: ppo, learning_rate: 3e-3}
  - {name: ppo 1e-2, algorithm: ppo, learning_rate: 1e-2}
  - {name: ppo 3e-2, algorithm: ppo, learning_rate: 3e-2}
  - {name: a2c 1e-3, algorithm: a2c, learning_rate: 1e-3}
  - {name: a2c 3e-3, algorithm: a2c, learning_rate: 3e-3}
  - {name: a2c 1e-2, algorithm: a2c, learning_rate: 1e-2}
  - {name: a2c 3e-2, algorithm: a2c, learning_rate: 3e-2}
  - {name: dqn 1e-3, algorithm: dqn, learning_rate: 1e-3}
  - {name: dqn 3e-3, algorithm: dqn, learning_rate: 3e-3}
  - {name: dqn 1e-2, algorithm: dqn, learning_rate: 1e-2}
  - {name: dqn 3e-2, algorithm: dqn, learning_rate: 3e-2}
  - {name: mlp-ppo 3e-4, algorithm: mlp-ppo, learning_rate: 3e-4}
  - {name: mlp-ppo 1e-3, algorithm: mlp-ppo, learning_rate: 1e-3}
  - {name: mlp-ppo 3e-3, algorithm: mlp-ppo, learning_rate: 3e-3}
  - {name: mlp-ppo 1e-2, algorithm: mlp-ppo, learning_rate: 1e-2}
tasks: vs-heuristic-v0
seeds: [100]
scale: 0.5
purpose: tuning
