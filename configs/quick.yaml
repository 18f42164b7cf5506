# Half a minute: enough to see that everything works, to pass `greedy` by far, and to draw level with `heuristic`.
steps: 150_000
ppo:                    # short rollouts, so that it learns from the first second
  games: 128
  moves: 16
  minibatch: 256
  entropy: 0.01
evaluation:
  every: 25_000
  games: 200
