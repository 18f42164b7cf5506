# Small enough for the exact solver: the rules of the benchmark's exact-small-v0. The deck is enough for one or two players.
land: 16
goals: {star: 3, triangle: 4, square: 4, circle: 5}
deck: {I2: 1, I3: 1, L3: 2, O4: 2, T4: 2, S4: 1, L4: 1}
