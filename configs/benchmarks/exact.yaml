# The tasks with a known optimum, on which a result of 1 is perfect play.
tasks: [exact-small-v0, exact-medium-v0]
