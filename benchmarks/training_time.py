"""Where the time of a training run goes, by a profile of it in one worker. Needs the `train` extra."""

import cProfile
import pstats
import tempfile

import typer

from silvergold_training import Config, train

# Each part is the time inside these functions, given by their files and names.
PARTS = {
    "the games": [("games.py", "play"), ("games.py", "write_turns")],
    "choosing moves": [("rollout.py", "_choose")],
    "learning": [("update.py", "update")],
    "evaluation and checkpoints": [("evaluation.py", "__call__"), ("loop.py", "save")],
}


def shares_of_time(config: Config) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        train(config.changed({"steps": 1}), folder, quiet=True)  # compiles and imports
        with cProfile.Profile() as profile:
            train(config, folder, overwrite=True, quiet=True)
    stats = pstats.Stats(profile)
    calls, whole = stats.stats.items(), stats.total_tt  # type: ignore[attr-defined]
    shares = {
        part: sum(
            times[3] / whole
            for (path, _, name), times in calls
            for file, wanted in functions
            if name == wanted and path.endswith(file)
        )
        for part, functions in PARTS.items()
    }
    return shares | {"the rest": 1 - sum(shares.values())}


def main(steps: int = 300_000) -> None:
    columns = [
        shares_of_time(Config.load(name).changed({"steps": steps, "workers": 1})) for name in ("planes", "default")
    ]
    print("| part | `planes` | `default` |\n|---|---|---|")
    for part in columns[0]:
        print(f"| {part} | {' | '.join(f'{shares[part]:.0%}' for shares in columns)} |")


if __name__ == "__main__":
    typer.run(main)
