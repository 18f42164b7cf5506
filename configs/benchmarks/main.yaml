# The main suite, with the published baselines. Add yours with --set algorithms=module:function
algorithms: []
tasks: [exact-small-v0, exact-medium-v0, vs-heuristic-100k-v0, islands-8-v0, unseen-shapes-v0]
baselines: published
