"""A game in the terminal. It reads lines, so it works through a pipe as well."""

import contextlib
import copy
import itertools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from silvergold_agents.interface import Advice
from silvergold_app import coach
from silvergold_app.match import Match, display_names
from silvergold_app.moves import must_strike, try_move
from silvergold_app.terminal.aim import Aim
from silvergold_app.terminal.screen import open_console, show
from silvergold_env import STRIKE, Game, Replay
from silvergold_env.io import files
from silvergold_env.render.scene import read_scene

_GOALS = {
    "cover": "Cover every symbol of a kind to score their number; cover none of a kind and you lose as much.",
    "collect": "Place as many of a goal's card as its number to score it; place none and you lose as much.",
}
_HANDS = {
    "reserve": "You may spend a hand card instead of the drawn one.",
    "choose": "You may place a hand card, and the drawn one takes its slot.",
    "drawn": "Only the drawn card may be placed.",
}
_RULES = """\
Each turn, place one shape on free land, sharing an edge with an earlier one. A card that fits nowhere is a strike,
which costs no points. The game ends with the deck, or one round after someone completes every goal."""
_HELP = """\
  d 1 2 3     choose the drawn card or a hand card; its name, such as L3, works too
  r l m       turn it right or left, or mirror it
  c4          preview it with its first square (top row, leftmost) on c4
  c4 c5 d5    preview the card that covers exactly these cells
  n           preview the next place where it fits
  ok          place it; so does an empty line. Words can share a line: 2 r c4 ok
  strike      take a strike, when the drawn card fits nowhere
  hint  undo  save [FILE]  help  quit      and, once the game is over:  review  again"""
_CLEAR_SCROLLBACK = "\x1b[3J"


class Table:
    def __init__(self, match: Match) -> None:
        self._console = open_console()
        self._commands: dict[str, Callable[[], None]] = {
            "hint": self._hint,
            "undo": self._undo,
            "strike": lambda: self._play(STRIKE),
            "review": self._review,
            "again": self._again,
            "help": self._help,
            "?": self._help,
        }
        self._sit_down(match)

    def _sit_down(self, match: Match) -> None:
        self._match, self._names = match, display_names(match.seats)
        self._aim: Aim | None = None
        self._shown: int | None = None  # the revision on the screen

    def _say(self, text: str, style: str | None = None) -> None:
        self._console.print(text, style=style, soft_wrap=not self._console.is_terminal)

    def _ask(self, prompt: str) -> str:
        line = input(prompt).lstrip("\ufeff").strip()
        if not sys.stdin.isatty():
            self._say("".join(filter(str.isprintable, line)))  # as a terminal would have echoed it
        if line.casefold() in ("q", "quit", "exit"):
            raise EOFError
        return line

    @contextlib.contextmanager
    def _apologies(self) -> Iterator[None]:
        """Nothing that goes wrong in a turn ends the game, which could then not be saved."""
        try:
            yield
        except (ValueError, OSError) as error:
            self._say(f"Sorry: {error}.", "red")

    def run(self) -> None:
        """Play until `quit`, Ctrl+C or the end of the input."""
        self._say(f"Silver & Gold. {_GOALS[self._match.game.rules.goal_rule]}", "bold")
        for seat, name in enumerate(self._names):
            if self._match.needs_stand_in(seat) and not self._match.game.is_over:
                self._say(f"{name} was not named with --opponent, so Medium plays that seat.")
        try:
            while True:
                if self._shown != self._match.revision:
                    with self._apologies():
                        self._begin_turn()
                line = self._ask("> ")
                with self._apologies():
                    self._obey(line)
        except (EOFError, KeyboardInterrupt):
            self._say("\nFarewell.")

    def _begin_turn(self) -> None:
        """Make every move that needs no choice, then show the table."""
        match, news, self._aim = self._match, [], None
        while not match.game.is_over and (not match.awaits_person or must_strike(match.game)):
            forced = match.awaits_person
            if forced:
                match.play(STRIKE)
            else:
                match.advance()
            news.append(self._last_move() + (" No card could be placed." if forced else ""))
        self._shown, self._aim = match.revision, None if match.game.is_over else Aim(match.game)
        if self._aim and len(match.people) > 1:
            self._hand_over()
        for line in news:
            self._say(line)
        self._draw()
        if self._aim is None:
            self._say(("The game was assisted. " if match.assisted else "") + "Type review, again, save or quit.")
        elif STRIKE in match.game.legal_actions():
            self._say("The drawn card fits nowhere: place a hand card (n finds a place), or type strike.")
        elif not match.turns_of(match.game.to_move):
            self._say(
                "Type a cell such as d4 to preview the drawn card there, r to turn it, and ok to place it. Or help."
            )

    def _hand_over(self) -> None:
        if self._console.is_terminal:
            self._console.clear()
            self._console.out(_CLEAR_SCROLLBACK, end="")
        self._ask(f"Over to {self._names[self._match.game.to_move]}. Press Enter when the others have looked away. ")

    def _last_move(self) -> str:
        match = self._match
        before, move = match.positions[-2], match.move(len(match.actions) - 1)
        return f"{self._names[move.seat]}: {before.describe(match.actions[-1])}.{_effect(before, match.actions[-1])}"

    def _draw(self) -> None:
        match, aim, game = self._match, self._aim, self._match.game
        scene = read_scene(game, self._names, game.to_move if aim else next(iter(match.people), None), ())
        seats = []
        for number, seat in enumerate(scene.seats):
            cells = match.move(turns[-1]).cells if (turns := match.turns_of(number)) else []
            if aim and number == game.to_move:
                cells = [] if aim.action is None else game.cells(aim.action)
                slots = [
                    card._replace(name=f"{card.name} <", drawing=aim.drawing) if card and slot == aim.slot else card
                    for slot, card in enumerate(seat.slots)
                ]
                seat = seat._replace(slots=tuple(slots))
            seats.append(seat._replace(highlight=tuple(cells)))
        show(self._console, scene._replace(seats=tuple(seats)))

    def _obey(self, line: str) -> None:
        first, _, rest = line.partition(" ")
        if first.casefold() == "save":
            self._save(rest.strip().strip("\"'"))
        elif line.casefold() in self._commands:
            self._commands[line.casefold()]()
        else:
            self._steer(line.casefold().replace(",", " ").split() or ["ok"])

    def _steer(self, words: list[str]) -> None:
        if self._aim is None:
            raise ValueError("it is not your turn; type help for what you can do")
        game, aim, placing = self._match.game, copy.copy(self._aim), words[-1] in ("ok", "place")
        aim.read(words[:-1] if placing else words)
        if placing and aim.cell is None:
            raise ValueError("type a cell first, such as d4, or n for a place where the card fits")
        self._aim, action = aim, aim.action
        objection = None if action is None else game.objection(action)
        if action is not None and objection is None and placing:
            self._play(action)
            return
        self._draw()
        if action is not None and objection is None:
            self._say(f"Preview: {game.describe(action)}.{_effect(game, action)} Type ok to place it.", "green")
        elif aim.cell is not None:
            self._say(f"Not there: {objection.text if objection else 'reaches off the board'}.", "red")

    def _play(self, action: int) -> None:
        if objection := self._match.game.objection(action):
            raise ValueError(objection.text)
        self._match.play(action)
        self._say(self._last_move())

    def _hint(self) -> None:
        advice, game = coach.hint(self._match), self._match.game
        if self._aim:
            self._aim = Aim(game)
            self._aim.take(advice[0].action)
        self._draw()
        for rank, advised in enumerate(advice, 1):
            self._say(f"{rank}. {_advice(game, advised)}")
        self._say(f"Type {'strike' if advice[0].action == STRIKE else 'ok'} to play the first.")

    def _undo(self) -> None:
        self._match.undo()
        self._say("Taken back. The game now counts as assisted.")

    def _save(self, name: str) -> None:
        unused = (path for number in itertools.count(1) if not (path := Path(f"silvergold-{number}.json")).exists())
        path = files.expanded(name) if name else next(unused)
        if path.is_file() and not _holds_start_of(path, self._match):
            raise ValueError(f"{path} exists, and is no earlier save of this game: choose another name")
        self._match.to_replay().save(path)
        self._say(f"Saved to {path}. Go on with: silvergold play --terminal --load {files.as_typed(path)}")

    def _check_over(self) -> None:
        if not self._match.game.is_over:
            raise ValueError("the game is not over yet")

    def _review(self) -> None:
        self._check_over()
        match = self._match
        for seat, turns in coach.reviewed_turns(match).items():
            with self._console.status("Master is going through the moves"):
                verdicts = [coach.judge(match, index) for index in turns]
            solo = match.game.players == 1
            course = (f"{each.played.score:.0f}" if solo else f"{each.played.chance:.0%}" for each in verdicts)
            measure = "likely score" if solo else "chance of winning"
            self._say(f"{self._names[seat]}, {measure} turn by turn: {' '.join(course)}", "bold")
            for verdict in coach.costliest(verdicts):
                game = match.positions[verdict.move]
                self._say(f"Turn {turns.index(verdict.move) + 1}, played: {_advice(game, verdict.played)}")
                self._say(f"  better: {_advice(game, verdict.best)}")

    def _again(self) -> None:
        self._check_over()
        self._sit_down(self._match.rematch())

    def _help(self) -> None:
        rules = self._match.game.rules
        self._say(" ".join([_GOALS[rules.goal_rule], *_RULES.splitlines(), _HANDS[rules.hand_rule]]))
        self._say(_HELP)


def _effect(game: Game, action: int) -> str:
    move = try_move(game, action)
    goals = game.to_dict()["players"][move.seat]["goals"]
    completed = ", ".join(goals[goal]["name"] for goal in move.completed)
    return (f" Completes {completed}." if completed else "") + (f" Score {move.points:+}." if move.points else "")


def _advice(game: Game, advised: Advice) -> str:
    aim = "complete every goal" if game.players == 1 else "win"
    return f"{game.describe(advised.action)} ({advised.chance:.0%} to {aim}, likely score {advised.score:.0f})"


def _holds_start_of(path: Path, match: Match) -> bool:
    try:
        return Replay.load(path).start.to_dict() == match.positions[0].to_dict()
    except ValueError:
        return False
