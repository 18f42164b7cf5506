"""A new version of the placement network's features: an older one, and some more counts."""

import dataclasses
from collections.abc import Callable, Sequence

import numpy as np

from silvergold_agents.features.feature_set import Count, FeatureSet, PlacementFeatures
from silvergold_agents.interface import read_turns
from silvergold_env.engine.jit.compiler import kernel
from silvergold_env.engine.observation.versions import read_observation
from silvergold_env.engine.state import GAME, STRIKE
from silvergold_env.game.lookup_tables import card_table
from silvergold_env.game.rules import Rules


@kernel
def _read_games(observations: np.ndarray, cards: np.ndarray, games: np.ndarray) -> None:
    for index in range(len(games)):
        read_observation(observations[index], cards[0], games[index])
        games[index].to_move = 0


def extend(
    base: FeatureSet,
    name: str,
    counts: Sequence[Count],
    count: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray],
) -> FeatureSet:
    """`base` with more counts. The network gets each as it stands for the mover, and as each move changes it.

    Args:
        base: The version to build on.
        name: The new version's name, such as `placement-v1`.
        counts: The new counts.
        count: Gives the counts after k moves, as (k, len(counts)). It is called with k games (`GAME` records with the
            mover in seat 0), the k actions, and the k boards that they cover. For the position as it stands, the
            action is the strike.
    """
    place, sizes = len(base.counts), np.array([each.usual_size for each in counts], np.float32)

    def counted(games: np.ndarray, actions: np.ndarray, cells: np.ndarray) -> np.ndarray:
        values = np.asarray(count(games, actions, cells), np.float32)
        if values.shape != (len(games), len(counts)):
            raise ValueError(f"the counts of {name} must have the shape {len(games), len(counts)}, not {values.shape}")
        return values

    def encode(observations: np.ndarray, masks: np.ndarray, rules: Rules, *options: object) -> PlacementFeatures:
        observations, masks = read_turns(observations, masks, rules)
        old, games = base.encode(observations, masks, rules, *options), np.zeros(len(masks), GAME)
        _read_games(observations, card_table(rules), games)
        now = counted(games, np.full(len(games), STRIKE), np.zeros(len(games), np.uint64))
        after = counted(games[old.game_of_move], old.actions, old.cells)
        return old._replace(
            game_features=np.hstack([old.game_features[:, :place], now / sizes, old.game_features[:, place:]]),
            changes=np.hstack([old.changes, after - now[old.game_of_move]]),
        )

    return dataclasses.replace(
        base,
        name=name,
        counts=(*base.counts, *counts),
        from_cards=np.insert(base.from_cards, place, [each.from_cards for each in counts]),
        lasting=np.insert(base.lasting, place, [True] * len(counts)),
        encode=encode,
    )
