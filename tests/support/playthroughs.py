"""Recorded games that pin the deals, planes and rewards of `-v0`.

`python tests/support/playthroughs.py` records them anew. A change to anything but their words is a new version.
"""

import hashlib
from pathlib import Path

import numpy as np

import silvergold_env as sg

FOLDER = Path(__file__).parents[1] / "playthroughs"
_OWN = sg.Rules(
    first_player="random", shapes={"dot": "#"}, deck={"dot": 9, "I2": 9, "L3": 9}, goals={"star": 2, "gold": 4}, land=12
)
_DRAWN = sg.Rules(goals={"moon": 2}, islands=[[row + "~~~~"] * 2 + ["~" * 8] * 6 for row in ("a...", ".a..", "..a.")])
# The rules, players and seed of each.
RECORDED = {
    "standard": ("standard", 2, 7),
    "standard-solo": ("standard", 1, 2**64 - 1),
    "rulebook": ("rulebook", 3, 0),
    "choose": ("choose", 2, 1),
    "collect": ("collect", 4, 2**63),
    "tight": ("tight", 2, 4),
    "own-rules": (_OWN, 3, 5),
    "drawn-islands": (_DRAWN, 4, 3),
}


def _digest(*arrays):
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:10]


def _numbers(values):
    return " ".join(f"{value + 0.0:.4g}" for value in values)


def _position(game):
    data = game.to_dict()
    yield f"to_move {data['to_move']}, finisher {data['finisher']}, drawn {data['drawn']}"
    yield " ".join(["deck", *data["deck"]])
    for seat, player in enumerate(data["players"]):
        goals = ", ".join("{name} {progress}/{number}".format(**goal) for goal in player["goals"])
        yield f"seat {seat}: hand {player['hand']}, strikes {player['strikes']}, {goals}"
    for rows in zip(*(player["island"] for player in data["players"]), strict=True):
        yield "  ".join(rows)


def _planes(game):
    for plane, values in zip(sg.state_planes(game.players), game.state(), strict=True):
        if values.any():
            gap = "" if plane.high == 1 else " "
            yield f"{plane.name:18} " + "/".join(gap.join(map(str, row)) for row in values)


def _best_at_once(game):
    def merit(action):
        trial = game.clone()
        trial.play(action)
        return trial.scores()[game.to_move], action * 1009 % sg.ACTIONS

    return max(game.legal_actions(), key=merit)


def _lines(rules, players, seed):
    env, by_score = sg.env(players, rules), sg.env(players, rules, "score")
    env.reset(seed=seed)
    by_score.reset(seed=seed)
    game = env.game
    yield from (f"{game.rules!r}, {players} players, seed {seed}", "", "# The deal", *_position(game))
    yield from ("", "# Moves")
    while not game.is_over:
        action, seen = _best_at_once(game), _digest(*map(game.observe, range(players)))
        yield f"seat {game.to_move} plays {action}: {game.describe(action)}"
        shown = f"mask {_digest(game.action_mask())}, observations {seen}, state {_digest(game.state())}"
        env.step(action)
        by_score.step(action)
        yield f"    {shown}; outcome {_numbers(env.rewards.values())}; score {_numbers(by_score.rewards.values())}"
    yield from ("", f"# The end: scores {game.scores()}, winners {game.winners()}", *_position(game))
    yield from ("", "# The last state's planes that are not empty", *_planes(game))
    env.reset()
    yield from ("", "# Other deals of this seed", f"the next reset: {_digest(env.state())}")
    batch = sg.GameBatch(3, players, rules, seed=seed)
    yield f"a batch of 3: {_digest(batch.states())}"
    for _ in range(100):
        batch.step(np.argmax(batch.masks, axis=1))
    yield f"100 steps later: {_digest(batch.states())}"


def record(name):
    return "\n".join(_lines(*RECORDED[name])) + "\n"


if __name__ == "__main__":
    for name in RECORDED:
        (FOLDER / f"{name}.txt").write_text(record(name))
