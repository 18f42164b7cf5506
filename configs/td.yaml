# TD learning of the n-tuple network by self-play, on the planes alone, in the standard two-player game.
algorithm: td
steps: 4_000_000
evaluation:
  every: 500_000
  games: 1000
  opponents: heuristic
