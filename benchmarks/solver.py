"""The processor time that the exact solver takes for a whole deal, and what the agents lose to it."""

import argparse
import time
import warnings

import numpy as np

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.solver import action_values
from silvergold_training.benchmark.task_rules import MEDIUM, SMALL

MOST_STATES = 20_000_000
LARGE = sg.Rules(
    land=25,
    goals={"star": 3, "triangle": 4, "square": 5, "circle": 6, "diamond": 7},
    deck={"I3": 2, "L3": 2, "O4": 3, "T4": 3, "S4": 2, "X5": 2},
)
GAMES = {16: SMALL, 20: MEDIUM, 25: LARGE}


def regret(name: str, game: sg.Game, first_values: np.ndarray) -> float:
    """The points that an agent gives away in one game."""
    agent, values, lost = silvergold_agents.load(name, 1, game.rules), first_values, 0.0
    while not game.is_over:
        [action] = agent.act(game.observe(0)[None], game.action_mask()[None])
        lost += np.nanmax(values) - values[action]
        game.play(action)
        values = action_values(game, MOST_STATES)
    return lost


def mean_and_error(samples: list[float]) -> str:
    return f"{np.mean(samples):.1f} ± {np.std(samples, ddof=1) / np.sqrt(len(samples)):.1f}"


def row(rules: sg.Rules, deals: int, agents: list[str]) -> list[str]:
    seconds, optima, regrets = [], [], []
    for seed in sg.evaluation_seeds(deals):
        game, started = sg.Game(1, rules, seed), time.process_time()
        values = action_values(game, MOST_STATES)
        seconds.append(time.process_time() - started)
        optima.append(np.nanmax(values))
        regrets.append([regret(name, game.clone(), values) for name in agents])
    times = [f"{np.mean(seconds):.3f}", f"{max(seconds):.3f}"]
    return [str(rules.land), *times, mean_and_error(optima), *map(mean_and_error, np.transpose(regrets))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--land", type=int, nargs="+", choices=GAMES, default=list(GAMES))
    parser.add_argument("--deals", type=int, default=20)
    parser.add_argument("--agents", nargs="*", default=["random", "greedy", "heuristic"])
    options = parser.parse_args()
    warnings.simplefilter("ignore", silvergold_agents.UntrainedRulesWarning)
    action_values(sg.Game(1, GAMES[16], 0))  # compiling and loading are not timed
    columns = ["land", "mean seconds", "most seconds", "optimum", *(f"`{name}` loses" for name in options.agents)]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    for land in options.land:
        print("|", " | ".join(row(GAMES[land], options.deals, options.agents)), "|", flush=True)


if __name__ == "__main__":
    main()
