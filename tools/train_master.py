"""Train `master`'s value network by temporal-difference learning in self-play, on every preset and table size.

    python tools/train_master.py runs/master.safetensors
    silvergold arena runs/master.safetensors heuristic

One thread plays with the averaged weights while the other learns. The file is rewritten at each report.
"""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

import silvergold_agents
import silvergold_env as sg
from silvergold_agents.arena.games import play_deals
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.afterstate import POINTS_SCALE, pack_weights
from silvergold_agents.networks.loading import weights_of
from silvergold_agents.outcomes import CHANCE, MARGIN
from silvergold_agents.players.master import MasterAgent
from silvergold_env.game.seeds import derive_seed
from silvergold_training.afterstate.experience import SAMPLE, encode, self_play
from silvergold_training.afterstate.network import ValueNetwork

TABLES = [(players, rules) for rules in sg.PRESETS.values() for players in range(1, 5)]
MAIN_TABLE = 2, sg.PRESETS["standard"]
MAIN_MOVES, OTHER_MOVES = 10_000, 360  # in each round, at the main table and at each of the others
MEMORY = 300_000  # targets are fixed when they are played, so early on only the newest tenth of all moves is used
MINIBATCH = 512
USES = 2  # of each sample, on average
FIRST_TRACE, TRACE, TRACE_MOVES = 0.9, 0.3, 1_500_000  # lambda falls as the values become worth trusting
LEARNING_RATE = 2e-3
POINTS_WEIGHT = 0.5  # of the margin and the score in the loss


def play_round(weights: np.ndarray, seen: int, seed: int) -> np.ndarray:
    trace = float(np.interp(seen, (0, TRACE_MOVES), (FIRST_TRACE, TRACE)))
    moves = [MAIN_MOVES if table == MAIN_TABLE else OTHER_MOVES for table in TABLES]
    parts = [self_play(weights, *table, moves[n], trace, derive_seed(seed, seen, n)) for n, table in enumerate(TABLES)]
    return np.concatenate(parts, dtype=SAMPLE)


def loss_of(outputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    chance = functional.binary_cross_entropy_with_logits(outputs[:, CHANCE], targets[:, CHANCE])
    return chance + POINTS_WEIGHT * functional.mse_loss(outputs[:, MARGIN:], targets[:, MARGIN:] / POINTS_SCALE)


def report(weights: dict[str, np.ndarray], deals: int) -> str:
    agents = [MasterAgent(weights, simulations=0), silvergold_agents.load("heuristic")]
    own, other = play_deals(agents, sg.evaluation_seeds(deals, purpose="tuning")).T
    return f"without search, share {np.mean(np.sign(own - other) + 1) / 2:.3f} and margin {np.mean(own - other):.2f}"


def train(out: Path, moves: int, seed: int, reports: int, deals: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), ValueNetwork()
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.9))
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    memory, seen, started = np.zeros(MEMORY, SAMPLE), 0, time.monotonic()
    with ThreadPoolExecutor(1) as player:
        playing = player.submit(play_round, pack_weights(weights_of(averaged.module)), seen, seed)
        while seen < moves:
            fresh = playing.result()
            playing = player.submit(play_round, pack_weights(weights_of(averaged.module)), seen + len(fresh), seed)
            memory[(seen + np.arange(len(fresh))) % MEMORY] = fresh
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - seen / moves)
            seen += len(fresh)
            for update in range(USES * len(fresh) // MINIBATCH):
                chosen = (seen - 1 - rng.integers(min(max(seen // 10, len(fresh)), MEMORY), size=MINIBATCH)) % MEMORY
                outputs = network(encode(memory, chosen, MAIN_TABLE[1]))
                optimiser.zero_grad()
                loss_of(outputs, torch.from_numpy(memory["target"][chosen])).backward()
                optimiser.step()
                if update % 8 == 0:
                    averaged.update_parameters(network)
            if seen >= moves or seen * reports // moves > (seen - len(fresh)) * reports // moves:
                weights = weights_of(averaged.module)
                ModelFile("afterstate", weights, {"moves": seen, "seed": seed}, TABLES).save(out)
                print(f"{seen:,} moves, {time.monotonic() - started:.0f} s: {report(weights, deals)}", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path, help="the model file to write")
    parser.add_argument("--moves", type=float, default=22e6)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--reports", type=int, default=20, help="how often to save and to play the heuristic")
    parser.add_argument("--deals", type=int, default=1000, help="for each report")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists already")
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    train(arguments.out, int(arguments.moves), arguments.seed, arguments.reports, arguments.deals)
