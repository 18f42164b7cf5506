"""What the released agents do in fixed positions, through public names alone.

`python tests/support/released.py ppo-v1` records a newly released agent. A recording is never made again.
"""

import json
import sys
from pathlib import Path

import numpy as np

import silvergold_agents
import silvergold_env as sg

FOLDER = Path(__file__).parents[1] / "released"
LINEUPS = [(players, rules) for rules in ("standard", "rulebook", "choose", "collect") for players in range(1, 5)]


def turns(players, rules):
    """The observations and masks of an early, a middle and a late turn of one game."""
    game, seen = sg.Game(players, rules, seed=players), []
    while not game.is_over:
        legal = game.legal_actions()
        if len(legal) > 1:
            seen.append((game.observe(game.to_move), game.action_mask()))
        game.play(legal[len(seen) * 7 % len(legal)])
    chosen = [seen[players], seen[len(seen) // 2], seen[-players - 1]]
    return tuple(map(np.array, zip(*chosen, strict=True)))


def moves(name, players, rules):
    return silvergold_agents.load(name, players, rules, seed=0).act(*turns(players, rules)).tolist()


def advice(name, players, rules):
    observations, masks = turns(players, rules)
    analyst = silvergold_agents.load(name, players, rules, seed=0)
    return [list(each) for each in analyst.analyse(observations[2], masks[2], top=2)]


def recording(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def write(name, entries):
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    with (FOLDER / f"{name}.json").open("x") as file:
        file.write(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        entries = {f"moves {players} {rules}": moves(name, players, rules) for players, rules in LINEUPS}
        if isinstance(silvergold_agents.load(name), silvergold_agents.Analyst):
            entries |= {f"advice {players} {rules}": advice(name, players, rules) for players, rules in LINEUPS[::5]}
        write(name, entries)
