"""What the page is told. Each view picks its fields by name, so that no hidden card and no seed can slip in."""

from typing import Any

from silvergold_agents.interface import Advice
from silvergold_app.coach import Verdict
from silvergold_app.insight import Insight
from silvergold_app.move_report import must_strike, report_move
from silvergold_app.orientations import orientations
from silvergold_app.roster import ANALYST, level_of, next_level
from silvergold_app.session import Session
from silvergold_env import STRIKE, Game, Rules, cell_number, decode_action, encode_action
from silvergold_env.render.scene import Goal

View = dict[str, Any]


def agent(name: str) -> View:
    return {"name": name, "person": False, "level": level_of(name)}


def player(session: Session, name: str) -> View:
    """An agent as it would play in this game."""
    return agent(name) | {"untrained": session.roster.is_untrained(name, session.game)}


def rules(played_by: Rules) -> View:
    return {"name": played_by.preset or "custom", "goal": played_by.goal_rule, "hand": played_by.hand_rule}


def summary(key: str, session: Session) -> View:
    game = session.game
    return {
        "id": key,
        "seats": [
            ({"name": seat.name, "person": True} if seat.person else agent(seat.name))
            | {"score": score, "standIn": session.needs_stand_in(number)}
            for number, (seat, score) in enumerate(zip(session.seats, game.scores(), strict=True))
        ],
        "rules": rules(game.rules),
        "over": game.is_over,
        "winners": game.winners(),
        "moves": len(session.actions),
        "assisted": session.assisted,
        "hints": session.hints,
    }


def islands(game: Game) -> list[View]:
    """All that is public of each seat."""
    return [
        {
            "island": player["island"],
            "goals": [goal | {"points": Goal(**goal, drawing=None).points} for goal in player["goals"]],
            "placed": [[cell_number(name) for name in shape] for shape in player["placed"]],
            "strikes": player["strikes"],
            "handSize": sum(card is not None for card in player["hand"]),
            "score": score,
        }
        for player, score in zip(game.to_dict()["players"], game.scores(), strict=True)
    ]


def table(key: str, session: Session, asking: int | None = None) -> View:
    """The whole screen. Where people share it, a hand is sent only when its owner asks, on their own turn.

    A forced strike needs no hand, so it can be taken without asking.
    """
    game, view = session.game, summary(key, session)
    log = [report._asdict() | {"index": index} for index, report in enumerate(session.reports)]
    for number, (seat, island) in enumerate(zip(view["seats"], islands(game), strict=True)):
        last = next((move for move in reversed(log) if move["seat"] == number), None)
        untrained = not seat["person"] and session.roster.is_untrained(seat["name"], game)
        seat |= island | {"untrained": untrained, "last": last}
    alone = len(session.people) == 1
    may_move = session.awaits_person and (alone or asking == game.to_move)
    viewer = session.people[0] if alone else game.to_move if may_move else None
    stronger = next_level(seat.name for seat in session.seats if not seat.person)
    return view | {
        "stronger": stronger and agent(stronger),
        "analyst": player(session, ANALYST),
        "revision": session.revision,
        "log": log,
        "shapes": {
            name: {orientation: shape._asdict() for orientation, shape in orientations(drawing).items()}
            for name, drawing in game.rules.cards.items()
        },
        "toMove": game.to_move,
        "finisher": game.finisher,
        "deck": game.deck_size,
        "drawn": game.drawn,
        "canUndo": session.last_choice() is not None,
        "canRedo": bool(session.undone),
        "forcedStrikes": session.forced_strikes() if len(session.people) > 1 else None,
        "viewer": viewer,
        "hand": None if viewer is None else game.hand(viewer),
        "turn": _choices(game) if may_move or (session.awaits_person and must_strike(game)) else None,
    }


def _choices(game: Game) -> View:
    actions = game.legal_actions()
    objections = [game.objection(encode_action(slot, 0, 0)) for slot in range(1 + len(game.hand(game.to_move)))]
    return {
        "placements": [_placement(action) for action in actions if action != STRIKE],
        "strike": STRIKE if STRIKE in actions else None,
        "last": game.finisher is not None or game.deck_size < game.players,
        "locked": [objection is not None and objection.kind == "drawn_only" for objection in objections],
    }


def _placement(action: int) -> View:
    placement = decode_action(action)
    return {"action": action} | (placement._asdict() if placement else {})


def preview(game: Game, action: int) -> View:
    """Why a move is illegal, or else what it would do."""
    if objection := game.objection(action):
        return {"objection": {"kind": objection.kind, "cell": objection.cell}}
    return {"move": report_move(game, action)._asdict()}


def advice(game: Game, advised: Advice) -> View:
    action = int(advised.action)
    expected = {"chance": float(advised.chance), "score": float(advised.score)}
    return _placement(action) | report_move(game, action)._asdict() | expected


def insight(game: Game, seen: Insight) -> View:
    moves = [
        _placement(move.action)
        | report_move(game, move.action)._asdict()
        | {"probability": move.probability, "chance": move.chance, "score": move.score}
        for move in seen.moves
    ]
    return {"cells": seen.cells, "moves": moves, "samples": seen.samples}


def verdict(session: Session, judged: Verdict) -> View:
    game = session.positions[judged.move]
    return {
        "index": judged.move,
        "turn": session.turn_number(judged.move),
        "before": islands(game)[game.to_move],
        "played": advice(game, judged.played),
        "best": advice(game, judged.best),
        "forced": len(game.legal_actions()) == 1,
        "exact": judged.exact,
        "chanceLost": float(judged.chance_lost),
        "pointsLost": float(judged.points_lost),
    }
