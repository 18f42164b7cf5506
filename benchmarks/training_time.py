"""Where the time of the default training run goes, by a profile of it. Needs the `train` extra."""

import cProfile
import pstats
import tempfile

import typer

from silvergold_training import train

# Each part is the time inside these functions, given by their files and names.
PARTS = {
    "the games": [("tables.py", "play"), ("tables.py", "write_turns")],
    "choosing moves": [("selfplay.py", "sample")],
    "learning: forward": [("policy.py", "evaluate_actions")],
    "learning: backward": [("_tensor.py", "backward")],
    "learning: the optimiser": [("adam.py", "step"), ("clip_grad.py", "clip_grad_norm_")],
    "evaluation and checkpoints": [("run.py", "_evaluation"), ("run.py", "_save")],
}
INPUTS = [("inputs.py", "encode")]


def main(steps: int = 1_600_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        train({"steps": 1}, folder, quiet=True)  # compiles and imports
        with cProfile.Profile() as profile:
            train({"steps": steps}, folder, overwrite=True, quiet=True)
    stats = pstats.Stats(profile)
    calls, whole = stats.stats.items(), stats.total_tt  # type: ignore[attr-defined]

    def share(functions: list[tuple[str, str]]) -> float:
        inside = (
            times[3]
            for (path, _, name), times in calls
            for file, wanted in functions
            if name == wanted and path.endswith(file)
        )
        return float(sum(inside) / whole)

    shares = {name: share(functions) for name, functions in PARTS.items()}
    print("| part | share of the time |\n|---|---|")
    for name, part in (shares | {"the rest": 1 - sum(shares.values())}).items():
        print(f"| {name} | {part:.0%} |")
    print(
        f"\nThe network's inputs, wherever they are needed: {share(INPUTS):.0%}. {steps / whole:,.0f} steps a second."
    )


if __name__ == "__main__":
    typer.run(main)
