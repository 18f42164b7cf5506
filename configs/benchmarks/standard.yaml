# The track of hand-made features, and a stock MLP. Every key is here, at its default.

# Each is a name, module:function, or a mapping with settings: {name: slow, algorithm: ppo, learning_rate: 1e-4}
algorithms: [ppo, a2c, dqn, mlp-ppo]
tasks: [solo-v0, vs-heuristic-v0, outcome-v0]   # each a name, or a mapping: {name: three, players: 3}
seeds: 5          # so many, from 0; or a list
scale: 1          # times each task's budget of steps
purpose: report   # of the deals that measure the final models; tuning, while you choose settings
baselines: null   # published sets our runs beside yours, with no training
