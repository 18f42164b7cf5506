"""What the page is told. Each view picks its fields by name, so that no hidden card and no seed can slip in."""

from typing import Any

from silvergold_agents.interface import Advice
from silvergold_app.coach import Verdict
from silvergold_app.match import Match
from silvergold_app.moves import try_move
from silvergold_app.poses import poses
from silvergold_app.roster import level_of, next_level
from silvergold_env import STRIKE, Game, cell_number, decode_action, encode_action
from silvergold_env.render.scene import Goal

View = dict[str, Any]


def agent(name: str) -> View:
    return {"name": name, "person": False, "level": level_of(name)}


def summary(key: str, match: Match) -> View:
    game = match.game
    return {
        "id": key,
        "seats": [
            ({"name": seat.name, "person": True} if seat.person else agent(seat.name)) | {"score": score}
            for seat, score in zip(match.seats, game.scores(), strict=True)
        ],
        "over": game.is_over,
        "winners": game.winners(),
        "moves": len(match.actions),
        "assisted": match.assisted,
        "hints": match.hints,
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


def table(key: str, match: Match, asking: int | None = None) -> View:
    """The whole screen. Where people share it, a hand is sent only when its owner asks, on their own turn."""
    game, view = match.game, summary(key, match)
    for number, (seat, island) in enumerate(zip(view["seats"], islands(game), strict=True)):
        turns = match.turns_of(number)
        seat |= island | {"standIn": match.needs_stand_in(number), "last": None}
        if turns:
            seat["last"] = match.move(turns[-1])._asdict() | {"index": turns[-1]}
    alone = len(match.people) == 1
    may_move = match.awaits_person and (alone or asking == game.to_move)
    viewer = match.people[0] if alone else game.to_move if may_move else None
    stronger = next_level(seat.name for seat in match.seats if not seat.person)
    return view | {
        "stronger": stronger and agent(stronger),
        "revision": match.revision,
        "rules": {"goal": game.rules.goal_rule, "hand": game.rules.hand_rule},
        "shapes": {
            name: {orientation: pose._asdict() for orientation, pose in poses(drawing).items()}
            for name, drawing in game.rules.cards.items()
        },
        "toMove": game.to_move,
        "finisher": game.finisher,
        "deck": game.deck_size,
        "drawn": game.drawn,
        "canUndo": match.last_choice() is not None,
        "viewer": viewer,
        "hand": None if viewer is None else game.hand(viewer),
        "turn": _choices(game) if may_move else None,
    }


def _choices(game: Game) -> View:
    actions = game.legal_actions()
    objections = [game.objection(encode_action(slot, 0, 0)) for slot in range(1 + len(game.hand(game.to_move)))]
    return {
        "placements": [_placement(action) for action in actions if action != STRIKE],
        "strike": STRIKE if STRIKE in actions else None,
        "locked": [objection is not None and objection.kind == "drawn_only" for objection in objections],
    }


def _placement(action: int) -> View:
    placement = decode_action(action)
    return {"action": action} | (placement._asdict() if placement else {})


def preview(game: Game, action: int) -> View:
    """Why a move is illegal, or else what it would do."""
    if objection := game.objection(action):
        return {"objection": {"kind": objection.kind, "cell": objection.cell}}
    return {"move": try_move(game, action)._asdict()}


def advice(game: Game, advised: Advice) -> View:
    action = int(advised.action)
    expected = {"chance": float(advised.chance), "score": float(advised.score)}
    return _placement(action) | try_move(game, action)._asdict() | expected


def verdict(match: Match, judged: Verdict) -> View:
    game = match.positions[judged.move]
    return {
        "index": judged.move,
        "before": islands(game)[game.to_move],
        "played": advice(game, judged.played),
        "best": advice(game, judged.best),
        "forced": len(game.legal_actions()) == 1,
        "chanceLost": float(judged.chance_lost),
        "pointsLost": float(judged.points_lost),
    }
