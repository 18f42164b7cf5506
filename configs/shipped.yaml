# Trains the shipped `ppo-v0`: one network for four presets at every table size.
# Each number of players meets each set of rules, and one that is listed more often gets more of the games.
players: [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 3, 4]
rules: [standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard, standard,
        rulebook, choose, collect, collect]
steps: 24_000_000
checkpoint_seconds: 120
network:
  game_width: 128
  critic_width: 96
  details: true
ppo:
  games: 768
  minibatch: 1024
  learning_rate: 2e-3
  entropy: 0.1
evaluation:
  every: 1_000_000
  games: 3000
  opponents: heuristic
