"""The game a second time, slow and obvious: sets of (row, column) cells, and nothing from the engine.

It starts from a position in the JSON form, so it knows everything but how to deal.
"""

from dataclasses import dataclass
from fractions import Fraction

STRIKE = 2048
DRAWINGS = {
    "I2": "##",
    "I3": "###",
    "L3": "#./##",
    "I4": "####",
    "O4": "##/##",
    "T4": "###/.#.",
    "S4": ".##/##.",
    "L4": "###/#..",
    "X5": ".#./###/.#.",
    "U5": "#.#/###",
    "P5": "###/##.",
    "V5": "#../#../###",
    "W5": "#../##./.##",
}


def cells_marked(rows, marks):
    return {(row, column) for row, text in enumerate(rows) for column, mark in enumerate(text) if mark in marks}


def neighbours(cells):
    return {(row + down, column + right) for row, column in cells for down, right in ((0, 1), (1, 0), (0, -1), (-1, 0))}


def orient(drawing, orientation):
    cells = cells_marked(drawing.split("/"), "#")
    if orientation >= 4:
        cells = {(row, -column) for row, column in cells}
    for _ in range(orientation % 4):
        cells = {(column, -row) for row, column in cells}
    top, left = min(row for row, _ in cells), min(column for _, column in cells)
    return {(row - top, column - left) for row, column in cells}


@dataclass
class Goal:
    name: str
    number: int
    cells: set


class Player:
    def __init__(self, data, goal_rule):
        self.goal_rule = goal_rule
        self.land = cells_marked(data["island"], ".abcdefgh")
        self.goals = [
            Goal(goal["name"], goal["number"], cells_marked(data["island"], letter))
            for letter, goal in zip("abcdefgh", data["goals"], strict=False)
        ]
        self.hand = list(data["hand"])
        self.strikes = data["strikes"]
        self.covered = set()
        self.placed_cards = []

    def progress(self, goal):
        if self.goal_rule == "cover":
            return len(goal.cells & self.covered)
        return min(self.placed_cards.count(goal.name), goal.number)

    def complete_goals(self):
        return sum(self.progress(goal) == goal.number for goal in self.goals)

    def score(self):
        complete = sum(goal.number for goal in self.goals if self.progress(goal) == goal.number)
        untouched = sum(goal.number for goal in self.goals if self.progress(goal) == 0)
        return complete - untouched


class ReferenceGame:
    def __init__(self, position):
        rules = position["rules"]
        self.goal_rule, self.hand_rule = rules["goal_rule"], rules["hand_rule"]
        self.drawings = DRAWINGS | rules.get("shapes", {})
        self.players = [Player(player, self.goal_rule) for player in position["players"]]
        self.to_move, self.drawn, self.deck = position["to_move"], position["drawn"], list(position["deck"])
        self.finisher = None
        self.is_over = False

    def placements(self, slot):
        """The cells that each legal action of a slot covers."""
        mover = self.players[self.to_move]
        card = [self.drawn, *mover.hand][slot]
        if card is None:
            return {}
        free, beside = mover.land - mover.covered, neighbours(mover.covered)
        shapes = [orient(self.drawings[card], orientation) for orientation in range(8)]
        found = {}
        for orientation, shape in enumerate(shapes):
            if shape in shapes[:orientation]:
                continue
            for position in range(64):
                cells = {(position // 8 + row, position % 8 + column) for row, column in shape}
                if cells <= free and (not mover.covered or cells & beside):
                    found[slot * 512 + orientation * 64 + position] = cells
        return found

    def moves(self):
        """The cells that each legal action covers."""
        if self.is_over:
            return {}
        of_drawn = self.placements(0)
        of_hand = {} if self.hand_rule == "drawn" else self.placements(1) | self.placements(2) | self.placements(3)
        may_strike = not of_drawn and not of_hand if self.hand_rule == "choose" else not of_drawn
        return of_drawn | of_hand | ({STRIKE: set()} if may_strike else {})

    def play(self, action):
        mover, slot = self.players[self.to_move], action // 512
        complete_before = mover.complete_goals()
        if action == STRIKE:
            mover.strikes += 1
        else:
            mover.covered |= self.placements(slot)[action]
            mover.placed_cards.append([self.drawn, *mover.hand][slot])
            if slot > 0:
                mover.hand[slot - 1] = self.drawn if self.hand_rule == "choose" else None

        for _ in range(mover.complete_goals() - complete_before):
            if None in mover.hand and self.deck:
                mover.hand[mover.hand.index(None)] = self.deck.pop(0)

        if self.finisher is None and mover.complete_goals() == len(mover.goals):
            self.finisher = self.to_move

        next_seat = (self.to_move + 1) % len(self.players)
        if not self.deck or next_seat == self.finisher:
            self.is_over, self.drawn = True, None
        else:
            self.to_move, self.drawn = next_seat, self.deck.pop(0)

    def scores(self):
        return [player.score() for player in self.players]

    def winners(self):
        return [seat for seat, score in enumerate(self.scores()) if self.is_over and score == max(self.scores())]

    def outcome(self):
        """What `reward="outcome"` pays each seat for the move just made."""
        seats, winners = len(self.players), self.winners()
        if not self.is_over:
            return [0.0] * seats
        if seats == 1:
            return [self.scores()[0] / sum(goal.number for goal in self.players[0].goals)]
        shares = [Fraction(seat in winners, len(winners)) for seat in range(seats)]
        return [float((seats * share - 1) / (seats - 1)) for share in shares]
