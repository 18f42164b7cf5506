"""Expectimax on the reference rules, with no pruning, no merging of cards and exact fractions."""

import copy
import itertools
from collections import Counter
from fractions import Fraction

from reference import ReferenceGame


class SoloReference(ReferenceGame):
    """The reference game, which remembers the placements that it has worked out, and can be copied."""

    def __init__(self, position):
        super().__init__(position)
        self.known_placements = {}

    def placements(self, slot):
        [player] = self.players
        question = slot, [self.drawn, *player.hand][slot], frozenset(player.covered)
        if question not in self.known_placements:
            self.known_placements[question] = super().placements(slot)
        return self.known_placements[question]

    def after(self, action, deck):
        game, player = copy.copy(self), copy.copy(self.players[0])
        player.hand, player.covered, player.placed_cards = map(
            copy.copy, (player.hand, player.covered, player.placed_cards)
        )
        game.players, game.deck = [player], list(deck)
        game.play(action)
        return game


def slow_action_values(game, known=None):
    """The expected final score after each legal action of a `SoloReference`, and best play."""
    known = {} if known is None else known
    values = {}
    for action in game.moves():
        taken = len(game.deck) - len(game.after(action, game.deck).deck)
        draws = Counter(itertools.permutations(game.deck, taken))
        scores = (
            ways * _value(game.after(action, [*cards, *(Counter(game.deck) - Counter(cards)).elements()]), known)
            for cards, ways in draws.items()
        )
        values[action] = Fraction(sum(scores), draws.total())
    return values


def _value(game, known):
    if game.is_over:
        return game.scores()[0]
    [player] = game.players
    state = frozenset(player.covered), *map(tuple, (sorted(player.placed_cards), player.hand, sorted(game.deck)))
    if (state, game.drawn) not in known:
        known[state, game.drawn] = max(slow_action_values(game, known).values())
    return known[state, game.drawn]
