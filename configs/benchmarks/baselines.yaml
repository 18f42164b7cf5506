# The published baselines of the main suite.
algorithms: [planes-ppo, planes-a2c, planes-dqn, alphazero]
tasks: [exact-small-v0, exact-medium-v0, vs-heuristic-100k-v0, islands-8-v0, unseen-shapes-v0]
