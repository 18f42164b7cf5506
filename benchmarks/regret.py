"""How Gumbel AlphaZero's regret falls on a solved game, with training and then with search, as a Markdown table.

    python benchmarks/regret.py runs/solo

It trains the config `alphazero-solo` in that folder, and measures on report deals of the task `exact-small-v0`.
"""

from pathlib import Path

import typer

import silvergold_agents
from silvergold_agents import Agent
from silvergold_agents.networks.loading import logits_of
from silvergold_agents.networks.policy_agent import PolicyAgent
from silvergold_agents.networks.scoring import Logits
from silvergold_agents.networks.searching_agent import SearchingAgent
from silvergold_agents.registry import model_of
from silvergold_env.engine.state import MAX_CARDS
from silvergold_training import Config, Progress, train
from silvergold_training.benchmark import TASKS
from silvergold_training.benchmark.measure import measure

TASK = TASKS["exact-small-v0"]
PARTS_OF_THE_RUN = (1 / 64, 1 / 16, 1 / 4)
SIMULATIONS = (64, 256, 1024, 4096)


def print_row(steps: int, simulations: int, agent: Agent, deals: int) -> None:
    regret = measure(agent, TASK, deals, "report").regret
    assert regret is not None
    print(f"| {steps:,} | {simulations:,} | {regret.value:.2f} [{regret.low:.2f}, {regret.high:.2f}] |", flush=True)


def print_searches(run: Path, steps: int, deals: int) -> None:
    """Unlike `+search`, these play each simulation to the end, and consider more moves as their budget grows."""
    model, rules = model_of(str(run)), TASK.test_rules
    assert model.objective is not None
    for simulations in SIMULATIONS:
        agent = SearchingAgent(
            logits_of(model, 1, rules), model.objective, rules, 0, simulations, simulations // 16, depth=MAX_CARDS
        )
        print_row(steps, simulations, agent, deals)


def main(out: Path, steps: int = 400_000, deals: int = 1000, search_deals: int = 100) -> None:
    marks = [part * steps for part in PARTS_OF_THE_RUN]

    def watch(progress: Progress) -> None:
        if marks and progress.steps >= marks[0]:
            print_row(progress.steps, 0, PolicyAgent(Logits(progress.network), TASK.test_rules), deals)
            del marks[0]

    print("| steps | simulations | regret |\n|---|---|---|")
    config = Config.load("alphazero-solo").changed({"steps": steps, "workers": 1, "evaluation.opponents": []})
    train(config, out, quiet=True, callback=watch)
    print_row(steps, 0, silvergold_agents.load(out, 1, TASK.test_rules), deals)
    print_searches(out, steps, search_deals)


if __name__ == "__main__":
    typer.run(main)
