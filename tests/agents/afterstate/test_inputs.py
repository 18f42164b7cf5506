"""What version 1 of the afterstate's keys adds, beside slow and obvious versions on sets of cells."""

import itertools

import numpy as np
import pytest

import reference_features as slow
import silvergold_agents
import silvergold_env as sg
from reference import neighbours
from silvergold_agents.afterstate.inputs import afterstate_v1 as v1
from silvergold_agents.afterstate.inputs.clean_placements_v1 import COUNTS
from silvergold_agents.afterstate.inputs.versions import AFTERSTATE_V1
from silvergold_agents.afterstate.pooling import keys_of
from silvergold_env.game.planning import rebuilt_records
from tabletop import player, small_rules, typed_game

GAMES = [(2, "standard"), (1, "choose"), (3, "rulebook"), (2, "collect"), (2, small_rules()), (1, "standard")]
NO_CLEAN_FIT = player("aaa~bb"), player("aaa")  # for a deck of I2


def added_by_version_1(island):
    parts = {"cell_keys": np.s_[:, 7:], "goal_keys": np.s_[:, 0], "dense": np.s_[64:], "context_keys": np.s_[:]}
    return {name: island[name][part] for name, part in parts.items()}


@pytest.fixture(scope="module")
def islands():
    """Each of them as the slow code and as the kernels see it."""
    found = []
    for game in [*(sg.Game(*table, seed) for seed, table in enumerate(GAMES)), typed_game(*NO_CLEAN_FIT)]:
        players, agent = game.players, silvergold_agents.load("heuristic", game.players, game.rules)
        while not game.is_over:
            observation = game.observe(game.to_move)[None]
            [action], root = (
                agent.act(observation, game.action_mask()[None]),
                rebuilt_records(observation, game.rules, 0),
            )
            actions = np.array([*game.legal_actions()[:1] * (len(found) % 11), action])  # so that it meets every lane
            keys = keys_of(root, actions, np.array([0, len(actions)]), AFTERSTATE_V1, game.rules)
            own, rival = map(added_by_version_1, keys.islands[-2:])
            found.append((slow.Seat(game, game.to_move, int(action)), own))
            if players > 1 and len(found) % 3 == 0:
                found.append((slow.rival_of(game), rival))
            (game := game.clone()).play(action)
    return found


def wanted_cells(seat):
    return set().union(*(goal.cells for goal in seat.goals if not goal.dead))


def listed_cells(seat):
    by_goal = [cell for goal in seat.goals for cell in sorted(goal.cells)]
    return by_goal + sorted(seat.free - set(by_goal))


def fits(seat, card):
    in_play = seat.hidden[card] or card == seat.drawn
    return [cells for cells in slow.placements(seat.game.rules.cards[card]) if in_play and cells <= seat.free]


def clean_fits(seat, card):
    wanted = wanted_cells(seat)
    return [
        cells
        for cells in fits(seat, card)
        if all(slow.degree(cell, seat.free - cells) for cell in (neighbours(cells) - cells) & wanted)
    ]


def regions_of(free):
    regions = []
    while rest := free - set().union(*regions):
        region = {min(rest)}
        while grown := (neighbours(region) & free) - region:
            region |= grown
        regions.append(region)
    return regions


def cards_to_cover(seat, free, wanted):
    for count in range(len(seat.held) + 1):
        for cards in itertools.combinations(seat.held, count):
            if len(wanted) <= sum(seat.game.rules.cards[card].count("#") for card in cards):
                for laid in itertools.product(
                    *([cells for cells in fits(seat, card) if cells <= free] for card in cards)
                ):
                    if wanted <= (covered := set().union(*laid)) and len(covered) == sum(map(len, laid)):
                        return count
    return 4


def test_clean_placements(islands):
    seen = []
    for seat, island in islands:
        clean, wanted = {card: clean_fits(seat, card) for card in seat.names}, wanted_cells(seat)
        reach = {card: set().union(*each) for card, each in clean.items()}
        odds = {cell: sum(seat.card_odds[card] for card in reach if cell in reach[card]) for cell in seat.free}
        for cell, keys in zip(listed_cells(seat), island["cell_keys"].tolist(), strict=False):
            cards = sum(
                1 << bit for bit, card in enumerate(seat.names[:8]) if seat.hidden[card] and cell in reach[card]
            )
            access = 4 * odds[cell] + sum(cell in reach[card] for card in seat.held)
            stake = 256 * (cell in wanted)
            assert keys[:2] == [v1._CLEAN_CARDS + stake + cards, v1._CLEAN_ACCESS + stake + access]

        def legal(placements, covered=seat.covered):
            return sum(not covered or bool(neighbours(cells) & covered) for cells in placements)

        now = {card: legal(each) for card, each in clean.items()}
        counts = [sum(seat.card_odds[card] for card in seat.names if legal(fits(seat, card)))]
        counts += [sum(seat.card_odds[card] for card in now if now[card] >= least) for least in (1, 3, 8)]
        counts.append(sum(now[card] > 0 for card in seat.held))
        for step in (1, 4, 12):
            hard = {cell for cell in wanted if odds[cell] < step and not any(cell in reach[card] for card in seat.held)}
            counts += [len(hard), sum(goal.number for goal in seat.goals if goal.cells & hard)]
        assert island["dense"][: len(COUNTS)] * [count.usual_size for count in COUNTS] == pytest.approx(counts)
        assert island["dense"][16:][: len(now)].tolist() == [seat.unseen[card] * (now[card] > 0) / 4 for card in now]
        seen.append(counts)
    assert np.std(seen, axis=0).all() and any(any_fit > one_clean for any_fit, one_clean, *_ in seen)


def test_regions_and_the_cards_that_cover_them(islands):
    needs = set()
    for seat, island in islands:
        keys, wanted = dict(zip(listed_cells(seat), island["cell_keys"].tolist(), strict=False)), wanted_cells(seat)
        regions, within_hand = regions_of(seat.free), 0
        for region in regions:
            blocks = sum(
                {(row + 1, column), (row, column + 1), (row + 1, column + 1)} <= region for row, column in region
            )
            ends = sum(slow.degree(cell, region) == 1 for cell in region)
            outline = (len(region) * 4 + min(blocks, 3)) * 4 + min(ends, 3) if len(region) < 16 else 256 + len(region)
            needed = cards_to_cover(seat, region, region & wanted)
            slack = (min(len(region & wanted), 12) * 4 + min(len(region - wanted), 3)) * 5 + needed
            assert all(keys[cell][2:] == [v1._OUTLINE + outline, v1._SLACK + slack] for cell in region)
            within_hand += len(region & wanted) * (needed < 4)
            needs.add(needed)
        needed = cards_to_cover(seat, seat.free, wanted)
        expected = [len(regions) / 4, sum(bool(region & wanted) for region in regions) / 2, within_hand / 6]
        assert island["dense"][11:16] == pytest.approx([*expected, int(needed < 4), needed % 4 / 2])
    assert needs >= {0, 1, 2, 4}


def test_the_goals_spans_and_the_context(islands):
    for seat, island in islands:
        for goal, key in zip(seat.goals, island["goal_keys"] - v1._SPAN, strict=True):
            cells = set() if goal.dead else goal.cells
            sides = sorted(np.ptp([*cells], axis=0).clip(max=4)) if 0 < len(cells) <= 4 else [0, 0]
            assert key == (min(len(cells), 5) * 5 + sides[0]) * 5 + sides[1]
        *held, time, free = island["context_keys"].tolist()
        turns = 0 if seat.last_round else min(seat.deck_size // seat.game.players, 13)
        assert held == [v1._HELD + (seat.names.index(card) + 1 if card else 0) for card in seat.hand]
        assert time == v1._TIME + 2 * (4 * turns + seat.hand_size) + (seat.seat != seat.game.to_move)
        assert free == v1._FREE + len(seat.free)
