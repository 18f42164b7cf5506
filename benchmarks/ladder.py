"""Each agent's share against the rung below it, for every preset and table size, as a Markdown table.

    python benchmarks/ladder.py

A cell is `silvergold arena AGENT BELOW --rules R --players P --games N`: one seat against copies of the other agent.
"""

import typer

import silvergold_env as sg
from silvergold_agents.arena import play_match

RUNGS = (("greedy", "random"), ("heuristic", "greedy"), ("search", "heuristic"), ("ppo", "heuristic"))


def main(games: int = 4000, search_games: int = 48, workers: int = 1) -> None:
    print("| rules | players | even |", " | ".join(f"`{agent}` against `{below}`" for agent, below in RUNGS), "|")
    print("|---" * (3 + len(RUNGS)) + "|")
    for rules in sg.PRESETS:
        for players in range(1, 5):
            cells = []
            for agent, below in RUNGS:
                count, processes = (search_games, workers) if agent == "search" else (games, 1)
                result = play_match([agent, below], count, players, rules, workers=processes).agents[0]
                cells.append(f"{result.share:.3f} [{result.low:.3f}, {result.high:.3f}]")
            print(f"| `{rules}` | {players} | {1 / max(players, 2):.2f} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)
