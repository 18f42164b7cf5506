# Trains the shipped `td-v0` from random weights: one network for every preset at every table size.
# Each number of players meets each set of rules, and one that is listed more often gets more of the games.
algorithm: td
players: [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 3, 4]
rules: [standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard,
        tight, tight, rulebook, choose, collect]
steps: 48_000_000
checkpoint_seconds: 120
td:
  games: 1024
  moves: 24
  candidates: 6
  learning_rate: 1.5e-3
  schedule: linear
evaluation:
  every: 3_000_000
  games: 4000
  opponents: heuristic
