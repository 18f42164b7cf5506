"""The hand-made features a second time, slow and obvious: sets of (row, column) cells, from a game's JSON form."""

import functools
import itertools
import math
from collections import Counter

from reference import cells_marked, neighbours, orient

BOARD = set(itertools.product(range(8), repeat=2))
RING = tuple(itertools.product((-1, 0, 1), repeat=2))
DIAMOND = tuple(cell for cell in itertools.product(range(-2, 3), repeat=2) if abs(cell[0]) + abs(cell[1]) <= 2)
GOAL_RULES, HAND_RULES = ["cover", "collect"], ["reserve", "choose", "drawn"]


@functools.cache
def placements(drawing):
    shapes = {frozenset(orient(drawing, orientation)) for orientation in range(8)}
    moved = [{(row + top, column + left) for row, column in shape} for shape in shapes for top, left in BOARD]
    return [cells for cells in moved if cells <= BOARD]


def degree(cell, cells):
    return len(neighbours({cell}) & cells)


def perimeter(cells):
    return sum(4 - degree(cell, cells) for cell in cells) // 2


def number_of(digits, states):
    return sum(digit * states**place for place, digit in enumerate(digits))


@functools.cache
def symmetry_classes(offsets, states):
    """Each pattern's class: the rank of the lowest number among its eight images."""
    orders = [
        [offsets.index((row * down, column * right)[::swap]) for row, column in offsets]
        for down, right, swap in itertools.product((1, -1), repeat=3)
    ]
    lowest = {
        digits: min(tuple(digits[place] for place in order)[::-1] for order in orders)
        for digits in itertools.product(range(states), repeat=len(offsets))
    }
    ranks = {image: rank for rank, image in enumerate(sorted(set(lowest.values())))}
    return {digits: ranks[image] for digits, image in lowest.items()}


def class_count(offsets, states):
    return max(symmetry_classes(offsets, states).values()) + 1


def around(cell, offsets):
    return [(cell[0] + down, cell[1] + right) for down, right in offsets]


def diamond(cell, cells):
    return symmetry_classes(DIAMOND, 2)[tuple(int(near in cells) for near in around(cell, DIAMOND))]


class Goal:
    def __init__(self, name="", number=0, left=0, cells=frozenset()):
        self.name, self.number, self.left, self.cells, self.dead = name, number, left, cells, False


class Seat:
    """A seat's position as the mover sees it: as it stands, or after the mover's action and before earned cards."""

    def __init__(self, game, seat, action=None):
        data, rules = game.to_dict(), game.rules
        own, mover = data["players"][seat], data["players"][game.to_move]
        self.game, self.seat, self.names, self.deck_size = game, seat, list(rules.cards), len(data["deck"])
        self.drawn, self.last_round = data["drawn"], data.get("finisher") is not None
        others = [card for player in data["players"] if player is not mover for card in player["hand"] if card]
        self.unseen = Counter(data["deck"] + others)
        self.hidden = self.unseen + Counter(card for card in mover["hand"] if card)

        self.slot = None if action in (None, 2048) else action // 512
        self.card = None if self.slot is None else [self.drawn, *own["hand"]][self.slot]
        self.cells = set() if self.slot is None else {divmod(cell, 8) for cell in game.cells(action)}
        placed = {(int(name[1]) - 1, ord(name[0]) - ord("a")) for shape in own.get("placed", ()) for name in shape}
        self.covered = placed | self.cells
        self.free = cells_marked(own["island"], ".abcdefgh") - self.covered

        self.hand = [None] * 3 if rules.hand_rule == "drawn" else list(own["hand"])
        if self.slot:
            self.hand[self.slot - 1] = self.drawn if rules.hand_rule == "choose" else None
        self.hand_size = sum(card is not None for card in self.hand)
        self.hand = self.hand if own is mover else [None] * 3
        self.held = [card for card in self.hand if card]

        self.reach = {
            card: set().union(*(cells for cells in placements(drawing) if cells <= self.free))
            if self.hidden[card] or card == self.drawn
            else set()
            for card, drawing in rules.cards.items()
        }
        total = self.unseen.total()
        running = itertools.accumulate((self.unseen[card] for card in self.names), initial=0)
        rounded = [(31 * seen + total // 2) // max(total, 1) for seen in running]
        self.card_odds = {card: rounded[place + 1] - rounded[place] for place, card in enumerate(self.names)}
        self.by_hand = self.reach_of(self.held)

        self.goals = [Goal() for _ in range(8)]
        for place, (mark, entry) in enumerate(zip("abcdefgh", own["goals"], strict=False)):
            name, number, cells = entry["name"], entry["number"], cells_marked(own["island"], mark) & self.free
            if rules.goal_rule == "cover":
                goal = Goal(name, number, len(cells), cells)
                goal.dead = not cells <= self.reach_of(self.unseen) | self.by_hand
            else:
                goal = Goal(name, number, max(number - entry.get("progress", 0) - (self.card == name), 0))
                goal.dead = goal.left > 0 and (not self.reach[name] or self.spare(goal) < 0)
            self.goals[place] = goal
        self.live = [goal for goal in self.goals if goal.left and not goal.dead]
        self.wanted = set().union(*(goal.cells for goal in self.live))

    def size(self, card):
        return self.game.rules.cards[card].count("#")

    def reach_of(self, cards):
        return set().union(*(self.reach[card] for card in cards))

    def spare(self, goal):
        return self.held.count(goal.name) + self.unseen[goal.name] - goal.left

    def odds(self, cell):
        return sum(self.card_odds[card] for card in self.unseen if cell in self.reach[card])

    @property
    def is_last_move(self):
        return self.last_round or self.deck_size < self.game.players

    @functools.cached_property
    def counts(self):
        goals, live, free, wanted, by_hand = self.goals, self.live, self.free, self.wanted, self.by_hand
        card_goals = live if self.game.rules.goal_rule == "collect" else []
        untouched = sum(goal.number for goal in goals if goal.left == goal.number)
        blocks = [cells for cells in placements("##/##") if cells <= free]
        ends = {cell for cell in free if degree(cell, free) == 1}
        counts = {
            "odds_of_a_fit": sum(self.card_odds[card] for card in self.unseen if self.reach[card]),
            "hand_cards": self.hand_size,
            "hand_cells": sum(map(self.size, self.held)),
            "hand_cards_that_fit": sum(bool(self.reach[card]) for card in self.held),
            "goal_cards_in_hand": sum(self.held.count(goal.name) for goal in card_goals),
            "cells_for_goal_cards": sum(goal.left * self.size(goal.name) for goal in card_goals),
            "goals_short_of_copies": sum((self.spare(goal) < 1) + (self.spare(goal) < 3) for goal in card_goals),
            "room_for_goal_cards": sum(len(self.reach[goal.name]) // 4 for goal in card_goals),
            "score": sum(goal.number for goal in goals if not goal.left) - untouched,
            "open_goals": sum(goal.left > 0 for goal in goals),
            "untouched_points": untouched,
            "dead_points": sum(goal.number for goal in goals if goal.dead),
            "dead_goals": sum(goal.dead for goal in goals),
            "progress_left": sum(goal.left for goal in live),
            "finished": not any(goal.left for goal in goals),
            "flawless": not any(goal.dead for goal in goals),
            "one_step_goals": sum(goal.left == 1 for goal in live),
            "two_step_goals": sum(goal.left == 2 for goal in live),
            "points_within_hand": sum(goal.number for goal in live if goal.cells <= by_hand),
            "free_cells": len(free),
            "perimeter": perimeter(free),
            "wanted_perimeter": perimeter(wanted),
            "blocks": len(blocks),
            "isolated": sum(degree(cell, free) == 0 for cell in free),
            "dead_ends": len(ends),
            "wanted_dead_ends": len(ends & wanted),
            "forks": sum(degree(cell, ends & wanted) >= 2 for cell in free),
            "wanted_in_no_block": len(wanted.difference(*blocks)),
            "wanted_in_reach": len(wanted & neighbours(self.covered)),
            "wanted_beyond_hand": len(wanted - by_hand),
            "wanted_only_for_small_cards": len(wanted - self.reach_of(c for c in self.unseen if self.size(c) >= 4)),
            "wanted_only_for_tiny_cards": len(wanted - self.reach_of(c for c in self.unseen if self.size(c) >= 3)),
        }
        odds = {cell: self.odds(cell) for cell in wanted}
        for step in (2, 4, 8, 16, 24):
            hard = {cell for cell in wanted if odds[cell] < step}
            counts[f"wanted_with_odds_under_{step}"] = len(hard)
            counts[f"of_those_beyond_hand_{step}"] = len(hard - by_hand)
            counts[f"points_that_need_those_{step}"] = sum(goal.number for goal in goals if goal.cells & hard - by_hand)
        return counts

    @property
    def points_in_reach(self):
        return sum(goal.number for goal in self.goals if not goal.dead)

    def ring(self, cell, symmetric=True):
        digits = tuple((near in self.free) + (near in self.wanted) for near in around(cell, RING))
        return symmetry_classes(RING, 3)[digits] if symmetric else number_of(digits, 3)

    def covering_cards(self, cell, first):
        return number_of([bool(self.hidden[c]) and cell in self.reach[c] for c in self.names[first : first + 8]], 2)

    def access(self, cell):
        """The cell's odds, the hand cards that could cover it, and whether a shape there would touch an earlier one."""
        touches = not self.covered or cell in neighbours(self.covered)
        return self.odds(cell), sum(cell in self.reach[card] for card in self.held), touches


def rival_of(game):
    others = [Seat(game, (game.to_move + turn) % game.players) for turn in range(1, game.players)]
    return max(others, key=lambda seat: seat.points_in_reach - seat.counts["progress_left"], default=None)


def in_tables(sizes, rows):
    """Rows of several tables, as rows of those tables laid end to end."""
    assert all(0 <= row < size for row, size in zip(rows, sizes, strict=True))
    return [sum(sizes[:table]) + row for table, row in enumerate(rows)]


def one_hot(place, size):
    return [place == each for each in range(size)]


def by_card(seat, amounts):
    return [amounts[card] for card in seat.names] + [0] * (16 - len(seat.names))


def heuristic_features(seat):
    can_die = not any(seat.size(card) == 1 for card in seat.hidden)
    lost = {cell for cell in seat.free if can_die and degree(cell, seat.free) == 0}
    dead, live = ([goal for goal in seat.goals if bool(goal.cells & lost) == is_dead] for is_dead in (True, False))
    return {
        "score": seat.counts["score"],
        "complete_goals": sum(not goal.left for goal in seat.goals),  # a goal that is not there counts as complete
        "dead_points": sum(goal.number for goal in dead),
        "dead_goals": len(dead),
        "live_progress": sum(goal.number - goal.left for goal in live),
        "wanted_dead_ends": sum(degree(cell, seat.free) == 1 for goal in live for cell in goal.cells),
        "isolated_cells": len(lost),
        "perimeter": perimeter(seat.free),
        "cells_used": len(seat.cells),
        "hand_card_spent": bool(seat.slot),
        "hand_cells_spent": len(seat.cells) if seat.slot else 0,
    }


def game_features(mover, rival, usual_sizes):
    game = mover.game
    features = [
        seat.counts[name] / size if seat else 0 for seat in (mover, rival) for name, size in usual_sizes.items()
    ]
    return [
        *features,
        math.tanh((mover.counts["score"] - rival.counts["score"]) / 16) if rival else 0,
        math.tanh((mover.points_in_reach - rival.points_in_reach) / 8) if rival else 0,
        mover.deck_size / 25,
        min(mover.deck_size // game.players, 8) / 4,
        mover.last_round,
        mover.is_last_move,
        *one_hot(game.players - 1, 4),
        *one_hot(GOAL_RULES.index(game.rules.goal_rule), 2),
        *one_hot(HAND_RULES.index(game.rules.hand_rule), 3),
        *(copies / 4 for copies in by_card(mover, mover.unseen)),
        *by_card(mover, mover.hidden - mover.unseen),
        *one_hot(mover.names.index(mover.drawn), 16),
    ]


def details(seat):
    """The rows of the details: four for each wanted cell, and one for each goal."""
    diamonds, rows = class_count(DIAMOND, 2), []
    sizes = [1, diamonds, diamonds, 256, 12 * 4 * 32]
    for goal in seat.goals:
        number, hardship = min(goal.number, 11), 0
        for cell in goal.cells & seat.wanted:
            odds, hand_cards, touches = seat.access(cell)
            stake = (number * 4 + min(goal.left - 1, 3)) * 32 + odds // 4 * 4 + 2 * (hand_cards > 0) + touches
            nearby = diamond(cell, seat.free), diamond(cell, seat.wanted)
            rows += in_tables(sizes, [0, *nearby, seat.covering_cards(cell, 0), stake])[1:]
            hardship += (odds < 8) + (odds < 16) + (0 if hand_cards else (odds < 4) + (odds < 8) + (odds < 16))
        rows.append(sum(sizes) + (number * 8 + min(goal.left, 7)) * 16 + (15 if goal.dead else min(hardship, 14)))
    return rows


def _turns_left(seat):
    return 0 if seat.last_round else min(seat.deck_size // seat.game.players, 13)


def island_keys(seat):
    """The value network's keys of each goal, and of the free cells of each goal and then of the plain ones."""
    game, goal_keys, cell_keys, diamonds = seat.game, [], [], class_count(DIAMOND, 2)
    time = (_turns_left(seat) * 4 + seat.hand_size) * 3 + HAND_RULES.index(game.rules.hand_rule)
    for goal in seat.goals:
        standing, card, copies = 2 * (16 * min(goal.number, 15) + min(goal.left, 15)) + goal.dead, 0, 0
        if game.rules.goal_rule == "collect" and goal.left:
            card = ((seat.names.index(goal.name) + 1) * 4 + min(goal.left, 3)) * 4 + seat.held.count(goal.name)
            copies = min(goal.left, 3) * 8 + min(seat.unseen[goal.name], 7)
        rows = [standing, card, copies, 2 * time + (seat.seat != game.to_move)]
        goal_keys.append(in_tables([512, 17 * 4 * 4, 32, 14 * 4 * 3 * 2], rows))
    groups = [(goal.cells, keys[0]) for goal, keys in zip(seat.goals, goal_keys, strict=True)]
    for cells, standing in [*groups, (seat.free.difference(*(goal.cells for goal in seat.goals)), 0)]:
        cell_keys.append([])
        for cell in sorted(cells):
            (odds, hand_cards, touches), wanted = seat.access(cell), 256 * (cell in seat.wanted)
            rows = [seat.ring(cell), diamond(cell, seat.free), diamond(cell, seat.wanted)]
            rows += [wanted + seat.covering_cards(cell, first) for first in (0, 8)]
            rows += [wanted + 8 * odds + 2 * hand_cards + touches, standing]
            cell_keys[-1].append(in_tables([class_count(RING, 3), diamonds, diamonds, 512, 512, 512, 512], rows))
    return goal_keys, cell_keys


def game_keys(before, after, rival):
    game, open_goals = after.game, after.counts["open_goals"]
    rules = ((game.players - 1) * 2 + GOAL_RULES.index(game.rules.goal_rule)) * 3 + HAND_RULES.index(
        game.rules.hand_rule
    )
    leads = [0, 0]
    if rival:
        leads = [after.counts["score"] - rival.counts["score"], after.points_in_reach - rival.points_in_reach]
    earned = (
        0 if game.rules.hand_rule == "drawn" else min(before.counts["open_goals"] - open_goals, 3 - after.hand_size)
    )
    rows = [
        rules,
        min(after.deck_size, 63),
        3 * _turns_left(after) + (1 if after.last_round else 0 if open_goals else 2),
        *(32 + min(max(lead, -32), 32) for lead in leads),
        4 * after.hand_size + earned,
    ]
    sizes = [24, 64, 42, 65, 65, 16]
    return in_tables(sizes, rows) + [sum(sizes) + (after.names.index(card) + 1 if card else 0) for card in after.hand]
