"""Every hand-made feature equals its slow, obvious version, in games under every rule and at every size."""

import random
from collections import Counter
from typing import NamedTuple

import numpy as np
import pytest

import reference_features as slow
import silvergold_agents
import silvergold_env as sg
from silvergold_agents.afterstate.inputs.counts_v0 import COUNTS
from silvergold_agents.afterstate.inputs.versions import AFTERSTATE_V1
from silvergold_agents.afterstate.pooling import keys_of
from silvergold_agents.frozen.placement_v0.features import CARD_KEYS
from silvergold_agents.frozen.placement_v0.settings import PlacementSettings, encode
from silvergold_agents.moves.heuristic_v0 import FEATURES
from silvergold_agents.players.monte_carlo import _evaluate
from silvergold_env.game.lookup_tables import card_table
from tabletop import small_rules

USUAL_SIZES = {count.name: count.usual_size for count in COUNTS}
PRESETS = ["standard", "rulebook", "choose", "collect"]
GAMES = [
    *((1 + (place + shift) % 4, rules) for shift in (0, 1) for place, rules in enumerate(PRESETS)),
    (3, "standard"),
    *((players, small_rules(goals, hand_rule="choose")) for players in (1, 3) for goals in ("cover", "collect")),
    (2, small_rules()),
]


class Position(NamedTuple):
    game: sg.Game
    now: slow.Seat
    rival: slow.Seat | None
    after: dict[int, slow.Seat]  # for a few of the legal actions

    @property
    def turn(self):
        return self.game.observe(self.game.to_move), np.isin(np.arange(sg.ACTIONS), list(self.after)).view(np.int8)

    def encoded(self, **settings):
        return encode(*(array[None] for array in self.turn), self.game.rules, PlacementSettings(**settings))

    def as_kernels_read_it(self):
        return silvergold_agents.load("search", self.game.players, self.game.rules)._read(*self.turn)


@pytest.fixture(scope="module")
def positions():
    found, chooser = [], random.Random(0)
    for seed, (players, rules) in enumerate(GAMES):
        game, agent, history = sg.Game(players, rules, seed), silvergold_agents.load("casual", players, rules), []
        while not game.is_over:
            action = int(agent.act(game.observe(game.to_move)[None], game.action_mask()[None])[0])
            history.append((game.clone(), action))
            game.play(action)
        for game, action in history[::-1][:2] + history[:-2:5]:
            legal = game.legal_actions()
            # Now and then more than the eight moves that fill one vector.
            actions = sorted({action, *chooser.sample(legal, min(len(legal), 2 if len(found) % 10 else 10))})
            after = {action: slow.Seat(game, game.to_move, action) for action in actions}
            found.append(Position(game, slow.Seat(game, game.to_move), slow.rival_of(game), after))
    return found


def test_each_count_and_each_moves_change_of_it(positions):
    changed = Counter()
    for position in positions:
        features = position.encoded()
        assert features.actions.tolist() == list(position.after)
        for changes, after in zip(features.changes, position.after.values(), strict=True):
            expected = {name: value - position.now.counts[name] for name, value in after.counts.items()}
            assert dict(zip(USUAL_SIZES, changes.tolist(), strict=True)) == expected
            changed.update(name for name, change in expected.items() if change)
    assert len(changed) == len(COUNTS) == 47


def test_the_games_features(positions):
    expected = np.array([slow.game_features(each.now, each.rival, USUAL_SIZES) for each in positions])
    np.testing.assert_allclose([each.encoded().game_features[0] for each in positions], expected, atol=1e-6)
    assert expected[:, 2 * len(COUNTS) : -48].std(axis=0).all()


@pytest.mark.parametrize("patterns", ["symmetric", "plain"])
def test_the_patterns_the_details_and_the_keys_by_which_a_move_changes_them(positions, patterns):
    settings = PlacementSettings(patterns=patterns, details=True)
    rings = slow.class_count(slow.RING, 3) if patterns == "symmetric" else 3**9

    def rows_of(seat):
        cells = [seat.ring(cell, patterns == "symmetric") if cell in seat.free else 0 for cell in sorted(slow.BOARD)]
        return cells, Counter([row for row in cells if row] + [rings + row for row in slow.details(seat)])

    for position in positions:
        features, (cells, before) = position.encoded(patterns=patterns, details=True), rows_of(position.now)
        assert features.cell_patterns[0].tolist() == cells
        assert Counter(row for row in features.all_cells()[0].tolist() if row) == before
        for move, after in enumerate(position.after.values()):
            card, *keys = features.keys[features.first_key[move] : features.first_key[move + 1]].tolist()
            assert card == (32 if after.card is None else after.names.index(after.card) + 16 * (after.slot > 0))
            assert int(features.cells[move]) == sum(1 << 8 * row + column for row, column in after.cells)
            rows = before.copy()
            for is_unmade, row in (divmod(key - CARD_KEYS, settings.pattern_count) for key in keys):
                rows[row] += -1 if is_unmade else 1
            assert rows == rows_of(after)[1]


def test_the_value_networks_keys(positions):
    for position in positions:
        turn = position.as_kernels_read_it()
        features = keys_of(
            turn.root, turn.actions, np.array([0, len(turn.actions)]), AFTERSTATE_V1, position.game.rules
        )
        assert features.has_rival.tolist() == [position.rival is not None]
        assert features.game_keys.tolist() == [
            slow.game_keys(position.now, after, position.rival) for after in position.after.values()
        ]
        *own, rival = features.islands
        islands = [*zip(own, position.after.values(), strict=True)]
        for island, seat in islands + [(rival, position.rival)] * (position.rival is not None):
            cell_keys = [part.tolist() for part in np.split(island["cell_keys"][:, :7], island["first_cell"][1:])[:-1]]
            assert (island["goal_keys"][:, 1:].tolist(), cell_keys) == slow.island_keys(seat)
            dense = [seat.counts[name] / size for name, size in USUAL_SIZES.items()]
            dense += [copies / 4 for copies in slow.by_card(seat, seat.unseen)]
            np.testing.assert_allclose(island["dense"][:64], [*dense, 0], atol=1e-6)


def test_the_heuristics_features(positions):
    for position in positions:
        turn, expected = position.as_kernels_read_it(), list(map(slow.heuristic_features, position.after.values()))
        for name, weights in zip(FEATURES, np.eye(len(FEATURES), dtype=np.int64), strict=True):
            _evaluate(turn.root, card_table(position.game.rules), weights, turn.moves)
            counted = "score" if position.now.is_last_move else name
            assert turn.moves[0]["value"][: len(expected)].tolist() == [each[counted] for each in expected], name
