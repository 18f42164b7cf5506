# Trains the shipped `ppo`: one network for every preset and table size.
# Each number of players meets each set of rules, and one that is listed more often gets more of the games.
players: [2, 2, 2, 2, 2, 1, 3, 4]
rules: [standard, standard, standard, standard, standard, rulebook, choose, collect]
steps: 15_000_000
network:
  game_width: 128
  critic_width: 96
ppo:
  games: 384
  minibatch: 1024
  learning_rate: 2.5e-3
  entropy: 0.02
evaluation:
  every: 1_000_000
  games: 2000
  opponents: heuristic
