"""A game as a sequence of events, in which each card that leaves the deck is an event of its own."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Container
from typing import Any, NamedTuple, Self

from silvergold_env.engine.state import DRAWN_SLOT, STRIKE
from silvergold_env.game.actions import decode_action
from silvergold_env.game.game import Game
from silvergold_env.game.words import card_of


class CardDraw(NamedTuple):
    """A card goes from the deck to a slot. All see the drawn card, and only its holder a card in hand."""

    seat: int
    slot: int
    card: str


class PlayedMove(NamedTuple):
    """A move. `slot` and `card` are those of a placement, which shows the card to all."""

    seat: int
    action: int
    slot: int | None
    card: str | None
    before: Game


@dataclasses.dataclass(frozen=True)
class GameHistory:
    """What has happened so far. Neither it nor its games ever change, so copies share them.

    Attributes:
        position: The game once the last move's cards were all named; None during the deal.
        following: The game after the last move, with cards in the `unnamed` slots that only stand in.
        unnamed: The seat and slot of each card that is yet to be named, in order.
        deck: The copies of each card that no event has drawn.
        outcomes: What the last move paid each seat.
    """

    position: Game | None
    following: Game
    unnamed: tuple[tuple[int, int], ...]
    deck: Counter[str]
    outcomes: tuple[float, ...]
    events: tuple[CardDraw | PlayedMove, ...] = ()

    @classmethod
    def dealing(cls, game: Game) -> Self:
        """The start of a game with the islands and the first player of a new one."""
        hands = [(seat, slot) for seat in range(game.players) for slot, card in enumerate(game.hand(seat), 1) if card]
        return cls(None, game, (*hands, (game.to_move, DRAWN_SLOT)), Counter(game.rules.deck), (0.0,) * game.players)

    def after_move(self, action: int) -> "GameHistory":
        before, after = self.following, self.following.clone()
        after.play(action)
        seat, placement = before.to_move, decode_action(action)
        slot, card = (placement.slot, card_of(before, placement.slot)) if placement else (None, None)
        unnamed: tuple[tuple[int, int], ...] = () if after.is_over else ((after.to_move, DRAWN_SLOT),)
        if before.deck_size - after.deck_size > len(unnamed):
            hands = enumerate(zip(before.hand(seat), after.hand(seat), strict=True), 1)
            unnamed = (*((seat, each) for each, (old, new) in hands if new and (each == slot or not old)), *unnamed)
        events = (*self.events, PlayedMove(seat, action, slot, card, before))
        outcomes = tuple(after._rewards[: after.players].tolist())
        return GameHistory(before if unnamed else after, after, unnamed, self.deck, outcomes, events)

    def after_draw(self, card: str) -> "GameHistory":
        if card not in self.deck:
            raise ValueError(f"the deck holds no {card}")
        events, deck = (*self.events, CardDraw(*self.unnamed[0], card)), self.deck - Counter([card])
        if unnamed := self.unnamed[1:]:
            return GameHistory(self.position, self.following, unnamed, deck, self.outcomes, events)
        game, named = self.following.clone(), {}
        for event in reversed(events):
            if isinstance(event, PlayedMove):
                break
            named[event.seat, event.slot] = event.card
        game.exchange(named)
        return GameHistory(game, game, (), deck, self.outcomes, events)

    def told_to(self, seats: Container[int]) -> list[str]:
        """A line for each event, as those know it who see the hands of these seats."""
        return [_tell(event, seats) for event in self.events]

    def resampled_cards(self, seat: int, uniform: Callable[[], float]) -> dict[int, str]:
        """Other cards for the draws that a seat has not seen, by their events' numbers.

        Every deal that the seat's knowledge allows is equally likely. That knowledge includes the strikes: under
        `choose`, one shows that no card then in the striker's hand did fit.
        """
        held: dict[tuple[int, int | None], int] = {}  # the event that filled a slot
        cards, possible = {}, {}
        for number, event in enumerate(self.events):
            if event.seat == seat:
                continue
            if isinstance(event, CardDraw):
                if event.slot != DRAWN_SLOT:
                    held[event.seat, event.slot], cards[number] = number, event.card
                    possible[number] = set(self.following.rules.deck)
            elif event.action == STRIKE:
                allowing = _cards_that_allow_a_strike(event.before)
                for (holder, _), drawn in held.items():
                    if holder == event.seat:
                        possible[drawn] &= allowing
            else:
                held.pop((event.seat, event.slot), None)
        unseen = self.deck + Counter(cards[number] for number in held.values())
        return _deal(sorted(unseen.elements()), {each: possible[each] & set(unseen) for each in held.values()}, uniform)

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def _tell(event: CardDraw | PlayedMove, seats: Container[int]) -> str:
    if isinstance(event, PlayedMove):
        return f"seat {event.seat} " + (f"places {event.card}, action {event.action}" if event.card else "strikes")
    if event.slot == DRAWN_SLOT:
        return f"seat {event.seat} draws {event.card}"
    return f"seat {event.seat} takes {event.card if event.seat in seats else 'a card'} into slot {event.slot}"


def _cards_that_allow_a_strike(game: Game) -> set[str]:
    """Those that the mover could hold while the strike is legal."""
    trial, allowing = game.clone(), set()
    hand = trial._record["seats"]["hand"][0, game.to_move]
    for number, card in enumerate(game.rules.cards):
        hand[:] = number
        if trial.action_mask()[STRIKE]:
            allowing.add(card)
    return allowing


def _deal(cards: list[str], possible: dict[int, set[str]], uniform: Callable[[], float]) -> dict[int, str]:
    """One of the cards for each place, of a kind that is possible there, by rejection sampling.

    A place picks among as many cards as could at most be left for it, and a pick past those that are left starts the
    deal anew. So every deal has the same chance, and one without constraints never starts anew.
    """
    places = sorted(possible, key=lambda place: len(possible[place]))
    while True:
        left, dealt = cards.copy(), dict[int, str]()
        for place in places:
            kinds = possible[place]
            most = sum(card in kinds for card in cards) - sum(possible[earlier] <= kinds for earlier in dealt)
            options, pick = [card for card in left if card in kinds], int(uniform() * most)
            if pick >= len(options):
                break
            dealt[place] = options[pick]
            left.remove(options[pick])
        else:
            return dealt
