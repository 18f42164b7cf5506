# Half a minute: enough to see that everything works, and to pass `greedy` by far.
steps: 150_000
evaluation:
  every: 25_000
  games: 200
