"""Train `master`'s value network by temporal-difference learning in self-play, on four presets at every table size.

    python tools/train_master.py runs/master.safetensors
    silvergold arena runs/master.safetensors heuristic

Two threads play with the averaged weights while a third learns. The file is rewritten at each report.
"""

import argparse
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

import silvergold_env as sg
from silvergold_agents.afterstate.compiled import pack_weights, widen
from silvergold_agents.afterstate.inputs.afterstate_v1 import RECORD
from silvergold_agents.afterstate.network import ValueNetwork
from silvergold_agents.model_file import ModelFile
from silvergold_agents.networks.loading import set_weights, weights_of
from silvergold_agents.registry import model_of
from silvergold_env.game.seeds import derive_seed
from silvergold_training.afterstate.experience import SAMPLE, self_play
from silvergold_training.afterstate.loss import losses_of

RULES = ("standard", "rulebook", "choose", "collect")
TABLES = [(players, sg.PRESETS[rules]) for rules in RULES for players in range(1, 5)]
MAIN_TABLE = 2, sg.PRESETS["standard"]
MAIN_MOVES, OTHER_MOVES = 6_000, 400  # in each round, twice at the main table and once at each of the others
MEMORY = 400_000
MINIBATCH = 512
USES = 2  # of each sample, on average
TRACE = 0.5  # TD's lambda
WARM_UP = 200_000  # moves


def start_round(players: ThreadPoolExecutor, network: torch.nn.Module, seed: int) -> list[Future[np.ndarray]]:
    weights = pack_weights(weights_of(network))
    parts = [(MAIN_TABLE, MAIN_MOVES)] * 2 + [(table, OTHER_MOVES) for table in TABLES if table != MAIN_TABLE]
    return [
        players.submit(self_play, weights, *table, moves, TRACE, derive_seed(seed, part))
        for part, (table, moves) in enumerate(parts)
    ]


def train(out: Path, start_from: str, moves: int, learning_rate: float, seed: int, reports: int) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), ValueNetwork()
    if start_from:
        set_weights(network, widen(model_of(start_from).weights))
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(0.9))
    optimiser = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    memory, seen, losses, started = np.zeros(MEMORY, SAMPLE), 0, [], time.monotonic()
    with ThreadPoolExecutor(2) as players:
        playing = start_round(players, averaged.module, derive_seed(seed, seen))
        while seen < moves:
            fresh = np.concatenate([part.result() for part in playing], dtype=SAMPLE)
            memory[(seen + np.arange(len(fresh))) % MEMORY] = fresh
            rate = learning_rate * min((seen + len(fresh)) / WARM_UP, 1 - seen / moves)
            optimiser.param_groups[0]["lr"], seen = rate, seen + len(fresh)
            playing = start_round(players, averaged.module, derive_seed(seed, seen))
            for update in range(USES * len(fresh) // MINIBATCH):
                batch = memory.take(rng.integers(min(seen, MEMORY), size=MINIBATCH))
                value_loss, difference_loss = losses_of(network, batch, MAIN_TABLE[1])
                optimiser.zero_grad()
                (value_loss + difference_loss).backward()
                optimiser.step()
                losses.append((value_loss.item(), difference_loss.item()))
                if update % 8 == 0:
                    averaged.update_parameters(network)
            if seen >= moves or seen * reports // moves > (seen - len(fresh)) * reports // moves:
                settings = {"features": RECORD["name"], "moves": seen, "seed": seed}
                ModelFile("afterstate", weights_of(averaged.module), settings, TABLES).save(out)
                print(
                    f"{seen:,} moves, {time.monotonic() - started:.0f} s: losses {np.mean(losses, axis=0)}",
                    file=sys.stderr,
                )
                losses.clear()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path, help="the model file to write")
    parser.add_argument("--start-from", default="master-v0", help="a value network, or '' for random weights")
    parser.add_argument("--moves", type=float, default=20e6)
    parser.add_argument("--learning-rate", type=float, default=1e-3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--reports", type=int, default=20, help="how often to save")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists already")
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    train(
        arguments.out,
        arguments.start_from,
        int(arguments.moves),
        arguments.learning_rate,
        arguments.seed,
        arguments.reports,
    )
