# A short run of PPO: enough to see that everything works, and to pass `greedy` by far.
steps: 150_000
ppo:                    # short rollouts, so that it learns from the first second
  games: 128
  moves: 16
  minibatch: 256
evaluation:
  every: 25_000
  games: 200
