"""The Elo of a run's snapshots, on tuning deals."""

import csv
import io
from collections.abc import Callable

from silvergold_agents.arena import Standing, play_match
from silvergold_agents.registry import full_name
from silvergold_env.io import files
from silvergold_training.run.curve import draw_ratings
from silvergold_training.run.folder import RunFolder


def rate_snapshots(
    folder: RunFolder, anchor: str, games: int, workers: int = 1, progress: Callable[[int, int], None] | None = None
) -> dict[int, Standing]:
    """Each snapshot's standing by its steps, with the anchor at an Elo of 0. They are also saved and drawn.

    A snapshot plays `games` against the anchor and as many against the snapshot before it. So the cost is linear, and
    one that is far from the anchor still meets an even match.
    """
    if not (steps := folder.snapshots.steps):
        raise ValueError(f"{folder.path} holds no run with snapshots: a run keeps them in {folder.snapshots.folder}")
    config, anchor = folder.read_config(), full_name(anchor)
    players, rules = config.evaluated_game
    agents = {f"{each:,} steps": config.network.agent_name(folder.snapshots.path(each)) for each in steps}
    agents["anchor"] = anchor
    pairs = [(index, rival) for index in range(len(steps)) for rival in (len(steps), index - 1) if rival >= 0]
    match = play_match(
        agents,
        games,
        players,
        rules,
        purpose="tuning",
        workers=workers,
        progress=progress,
        anchor="anchor",
        pairs=pairs,
    )
    ratings = dict(zip(steps, match.agents[:-1], strict=True))

    rows = [(steps, each.elo, each.elo_low, each.elo_high) for steps, each in ratings.items()]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([("steps", "elo", "low", "high"), *rows])
    files.write_atomically(folder.ratings, text.getvalue())
    draw_ratings(rows, anchor, config, folder.ratings_curve)
    return ratings
