# PPO self-play in the standard two-player game, in about three minutes on two cores. Every key is here. A config of
# your own needs only the keys that it changes. The others are then as here, or as a line's "left out" says.

players: 2              # 1 to 4. With a list here or under rules, one network learns every combination
rules: standard         # a preset, a rules file, or the keys of one
algorithm: ppo          # or alphazero. Each has its settings under its name
steps: 1_600_000        # moves by the learner, in any seat; rounded up to whole rollouts
seed: 0
opponent: self          # self, pool, or any agent's name
start_from: null        # a run folder, a model file or a shipped model, whose weights to begin with
device: auto            # auto, cpu, cuda or mps
workers: auto           # processes, each with its own part of the games; auto takes as many cores as help
threads: 1              # torch's, in each worker
precision: auto         # float32 or bfloat16; auto takes bfloat16 for the island network, on a GPU that has it
checkpoint_seconds: 30

network:                # these are the placement network's keys. For another, give its settings and a kind:
                        # `island` learns from the planes alone, `afterstate-policy` is ppo-v1's, `module:Class` your own
  features: placement-v0  # the frozen set of hand-made features that it reads
  width: 32             # of a move's vector; a multiple of 32
  game_width: 64
  critic_width: 64      # a multiple of 32
  trunk_layers: 0       # residual 3x3 layers over the island
  patterns: symmetric   # the 3x3 surroundings of cells: symmetric, plain or none
  coverage: true        # the counts that ask which cards could cover which cells
  details: true         # a closer look at each wanted cell and each goal: slower, and stronger (left out: false)

reward:
  score: 0.02           # for each point that a move gains
  outcome: 1.0          # times the outcome reward, from -1 to 1
  function: null        # module:name of your own function, in place of those two

ppo:
  games: 256            # played at once
  moves: 32             # in each game, for one rollout
  minibatch: 512        # (left out: 256)
  epochs: 1
  learning_rate: 5e-3   # (left out: 3e-3)
  # linear takes the learning rate and the entropy bonus down to 0, stable-decay does so in the second half, constant never
  schedule: stable-decay  # (left out: linear)
  gamma: 1.0
  gae_lambda: 0.6
  luck: 0.25            # the weight, in an advantage, of what happened beyond the move's Q-value
  prune: 0.01           # learning skips moves less likely than this times the likeliest (left out: 0.001)
  alternatives: 24      # and of the rest it samples about so many for each move; 0 keeps all (left out: 0)
  clip: 0.2
  entropy: 0.06         # (left out: 0.01)
  value_weight: 2.0
  max_grad_norm: 0.5

alphazero:              # for algorithm: alphazero
  games: 128
  moves: 16
  minibatch: 256
  epochs: 2
  learning_rate: 3e-3
  schedule: stable-decay
  simulations: 8        # for each move
  considered: 8         # moves, sampled from the policy, that share those simulations
  depth: 1              # the mover's turns in a simulation, before the network's value ends it
  value_scale: 1.0      # how far the search's Q-values move the policy: the paper's c_scale
  td_lambda: 0.5        # of the value's targets; at 1 they are the games' own returns
  value_weight: 10.0
  max_grad_norm: 1.0

pool:                   # for opponent: pool
  size: 8               # past selves that are kept
  every: 100_000        # steps between them
  share: 0.5            # of the games; the rest are self-play

evaluation:
  every: 400_000        # steps (left out: 200_000)
  games: 500            # against each opponent, on tuning deals
  opponents: [greedy, heuristic]
  rules: null           # to measure on other rules than the first that are trained on
