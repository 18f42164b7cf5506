"""An opponent for exploiters, as in `--set opponent=benchmarks.opponents:master_without_search`."""

import silvergold_agents
from silvergold_agents import Agent
from silvergold_agents.afterstate.master import MasterV1Agent


def master_without_search(players: int, rules: str, seed: int) -> Agent:
    """With its search, `master-v1` would take a day to answer the moves of one run."""
    master = silvergold_agents.load("master-v1", players, rules, seed)
    assert isinstance(master, MasterV1Agent)
    return master.without_search
