# The recipe of the shipped `ppo-v1`: PPO on from `master-v1`'s network, for four presets at every table size.
# The shipped file started from that network as it was after 20 M of its 52 M moves.
# Each number of players meets each set of rules, and one that is listed more often gets more of the games.
players: [2, 2, 2, 2, 2, 2, 1, 3, 4]
rules: [standard, standard, standard, standard, standard, standard, rulebook, choose, collect]
start_from: master-v1
steps: 1_500_000
network:
  kind: afterstate-policy
ppo:
  games: 1024
  minibatch: 4096
  learning_rate: 1e-4
  schedule: linear
  gae_lambda: 0.6
  luck: 0.25
  prune: 0.01
  alternatives: 0
  entropy: 0.01
  value_weight: 10
evaluation:
  every: 500_000
  games: 4000
  opponents: heuristic
