"""What the terminal says of the rules, a move and a result."""

from collections.abc import Sequence

from silvergold_agents.interface import Advice
from silvergold_app.move_report import must_strike, report_move
from silvergold_env import Game, Rules
from silvergold_env.engine.state import HAND_SIZE

GOALS = {
    "cover": "Cover every symbol of a kind to score their number; cover none of a kind and you lose as much.",
    "collect": "Place as many of a goal's card as its number to score it; place none and you lose as much.",
}
_HANDS = {
    "reserve": "You may spend a hand card instead of the drawn one, which is then discarded.",
    "choose": "You may place a hand card, and the drawn one takes its slot.",
    "drawn": "Only the drawn card may be placed.",
}
_RULES = f"""\
Each turn, place one shape on free land, sharing an edge with an earlier one. A card that fits nowhere is a strike,
which costs no points. Completing a goal earns a card, up to a hand of {HAND_SIZE}. The game ends with the deck, or one
round after someone completes every goal. The highest score wins, and equal scores share the win."""
_UNEARNED = {"hand_full": "the hand is full", "deck_empty": "the deck is empty"}


def rules_in_words(rules: Rules) -> str:
    return " ".join([GOALS[rules.goal_rule], *_RULES.splitlines(), _HANDS[rules.hand_rule]])


def effect_in_words(game: Game, action: int) -> str:
    """All that a move brings about, each sentence after a space."""
    move = report_move(game, action)
    goals = game.to_dict()["players"][move.seat]["goals"]
    completed = ", ".join("{name} (worth {number})".format(**goals[goal]) for goal in move.completed)
    sentences = [
        completed and f"Completes {completed}.",
        move.points and f"Score {move.points:+}.",
        move.earned and f"Earns {'a card' if move.earned == 1 else f'{move.earned} cards'}.",
        move.unearned and f"Earns no {'more' if move.earned else 'card'}, as {_UNEARNED[move.unearned]}.",
        move.completed_all and "Every goal is complete.",
        move.began_last_round and "Last round!",
    ]
    return "".join(f" {sentence}" for sentence in sentences if sentence)


def move_in_words(game: Game, action: int, names: Sequence[str]) -> str:
    forced = " No card could be placed." if must_strike(game) else ""
    return f"{names[game.to_move]}: {game.describe(action)}.{effect_in_words(game, action)}{forced}"


def ending_in_words(game: Game, names: Sequence[str]) -> str:
    """Why a game is over."""
    if game.finisher is None:
        return "The deck ran out."
    if game.players == 1:
        return "The island is finished: every goal is complete."
    went_out = f"{names[game.finisher]} went out by completing every goal."
    return went_out if game.deck_size else f"{went_out} The deck ran out."


def advice_in_words(game: Game, advised: Advice) -> str:
    aim = "complete every goal" if game.players == 1 else "win"
    return f"{game.describe(advised.action)} ({advised.chance:.0%} to {aim}, likely score {advised.score:.0f})"
