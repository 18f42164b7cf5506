# A short game on a small island: a quick first test for a new algorithm.
land: 24
goals: {star: 3, moon: 5, heart: 6, crown: 8}
deck: {I2: 6, I3: 5, L3: 7, O4: 3, T4: 3, L4: 4}
