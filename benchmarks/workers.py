"""Steps a second of training, in one worker and in several. Needs the `train` extra and an idle machine."""

import statistics
import tempfile

import typer

from silvergold_training import Config, Progress, train


def steps_a_second(config: Config, steps: int) -> float:
    """Over the run's first steps, without its first rollout, which compiles."""
    seen: list[Progress] = []

    def watch(progress: Progress) -> bool:
        seen.append(progress)
        return progress.steps < steps or len(seen) < 2

    with tempfile.TemporaryDirectory() as folder:
        train(config.changed({"evaluation.opponents": []}), folder, quiet=True, callback=watch)
    return (seen[-1].steps - seen[0].steps) / (seen[-1].seconds - seen[0].seconds)


def main(workers: int = 2, steps: int = 60_000, seeds: int = 3) -> None:
    """Prints medians over the seeds."""
    print(f"| config | 1 worker | {workers} workers | gain |\n|---|---|---|---|")
    for name in ("planes", "default"):
        rates = [
            [
                steps_a_second(Config.load(name).changed({"seed": seed, "workers": count}), steps)
                for count in (1, workers)
            ]
            for seed in range(seeds)
        ]
        one, several = map(statistics.median, zip(*rates, strict=True))
        print(f"| `{name}` | {one:,.0f} | {several:,.0f} | {several / one:.2f} times |", flush=True)


if __name__ == "__main__":
    typer.run(main)
