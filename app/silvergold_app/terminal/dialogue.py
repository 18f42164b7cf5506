"""A game in the terminal. It reads lines, so it works through a pipe as well."""

import contextlib
import copy
import itertools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from silvergold_app import coach
from silvergold_app.move_report import must_strike
from silvergold_app.seating import display_names
from silvergold_app.session import Session
from silvergold_app.terminal import narration
from silvergold_app.terminal.aim import Aim
from silvergold_app.terminal.screen import open_console, show
from silvergold_env import STRIKE, Replay
from silvergold_env.io import files
from silvergold_env.render.scene import FACE_DOWN, read_scene

_HELP = """\
  d 1 2 3     choose the drawn card or a hand card; its name, such as L3, works too
  r l m       turn it right or left, or mirror it
  c4          preview it with its first square (top row, leftmost) on c4
  c4 c5 d5    preview the card that covers exactly these cells
  n           preview the next place where it fits
  ok          place it; so does an empty line. Words can share a line: 2 r c4 ok
  strike      take a strike, when the drawn card fits nowhere
  hint  undo  redo  moves  save [FILE]  help  quit      and, once the game is over:  review  again"""
_CLEAR_SCROLLBACK = "\x1b[3J"


class Dialogue:
    def __init__(self, session: Session) -> None:
        self._console = open_console()
        self._commands: dict[str, Callable[[], None]] = {
            "hint": self._hint,
            "undo": self._undo,
            "redo": lambda: self._session.redo(),
            "strike": lambda: self._play(STRIKE),
            "moves": self._list_moves,
            "review": self._review,
            "again": self._again,
            "help": self._help,
            "?": self._help,
        }
        self._sit_down(session)

    def _sit_down(self, session: Session) -> None:
        self._session, self._names = session, display_names(session.seats)
        self._aim: Aim | None = None
        self._shown: int | None = None  # the revision on the screen
        self._told = len(session.actions)  # the moves that have been announced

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
        self._say(f"Silver & Gold. {narration.GOALS[self._session.game.rules.goal_rule]}", "bold")
        try:
            while True:
                if self._shown != self._session.revision:
                    with self._apologies():
                        self._begin_turn()
                line = self._ask("> ")
                with self._apologies():
                    self._obey(line)
        except (EOFError, KeyboardInterrupt):
            self._say("\nFarewell.")

    def _begin_turn(self) -> None:
        """Make every move that needs no choice, then show the table."""
        session, self._aim = self._session, None
        shared = len(session.people) > 1
        try:
            while not session.game.is_over and (not session.awaits_person or must_strike(session.game)):
                if not shared:
                    self._tell_moves()
                if session.awaits_person:
                    session.play(STRIKE)
                else:
                    session.advance()
            if shared and not session.game.is_over:
                self._clear()
        finally:
            self._tell_moves()
        if shared and not session.game.is_over:
            self._hand_over()
        self._shown, self._aim = session.revision, None if session.game.is_over else Aim(session.game)
        self._draw()
        if self._aim is None:
            helped = " The game was assisted." if session.assisted or session.hints else ""
            self._say(f"{narration.ending_in_words(session.game, self._names)}{helped}", "bold")
            self._say("Type review, moves, again, save or quit.")
        elif STRIKE in session.game.legal_actions():
            self._say("The drawn card fits nowhere: place a hand card (n finds a place), or type strike.")
        elif not session.turns_of(session.game.to_move):
            self._say(
                "Type a cell such as d4 to preview the drawn card there, r to turn it, and ok to place it. Or help."
            )

    def _clear(self) -> None:
        if self._console.is_terminal:
            self._console.clear()
            self._console.out(_CLEAR_SCROLLBACK, end="")

    def _hand_over(self) -> None:
        """At a keyboard it takes a word, since the last mover may have pressed Enter twice."""
        prompt = f"Over to {self._names[self._session.game.to_move]}. Type show when the others have looked away. "
        while (line := self._ask(prompt)).casefold() != "show" and sys.stdin.isatty():
            if line.casefold().partition(" ")[0] in ("save", "moves", "help"):
                with self._apologies():
                    self._obey(line)

    def _move(self, index: int) -> str:
        return narration.move_in_words(self._session.positions[index], self._session.actions[index], self._names)

    def _tell_moves(self) -> None:
        for seat, name in enumerate(display_names(self._session.seats)):
            if self._session.needs_stand_in(seat) and self._names[seat] == name:
                self._names[seat] = f"Medium for {name}"
                self._say(f"{name} is not on offer, so Medium has that seat. Name it with --opponent.")
        for index in range(self._told, len(self._session.actions)):
            self._say(self._move(index))
        self._told = len(self._session.actions)

    def _list_moves(self) -> None:
        moves = [f"{index + 1}. {self._move(index)}" for index in range(len(self._session.actions))]
        self._say("\n".join(moves) or "No move has been made.")

    def _draw(self) -> None:
        session, aim, game = self._session, self._aim, self._session.game
        scene = read_scene(game, self._names, game.to_move if aim else next(iter(session.people), None), ())
        seats = []
        for number, seat in enumerate(scene.seats):
            cells = session.reports[turns[-1]].cells if (turns := session.turns_of(number)) else []
            if not aim and len(session.people) > 1:  # nobody has asked to see a hand
                seat = seat._replace(slots=(seat.slots[0], *(card and FACE_DOWN for card in seat.slots[1:])))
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
        game, aim, placing = self._session.game, copy.copy(self._aim), words[-1] in ("ok", "place")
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
            self._say(
                f"Preview: {game.describe(action)}.{narration.effect_in_words(game, action)} Type ok to place it.",
                "green",
            )
        elif aim.cell is not None:
            self._say(f"Not there: {objection.text if objection else 'reaches off the board'}.", "red")

    def _play(self, action: int) -> None:
        if objection := self._session.game.objection(action):
            raise ValueError(objection.text)
        self._session.play(action)

    def _hint(self) -> None:
        advice, game = coach.hint(self._session), self._session.game
        if self._aim:
            self._aim = Aim(game)
            self._aim.take(advice[0].action)
        self._draw()
        for rank, advised in enumerate(advice, 1):
            self._say(f"{rank}. {narration.advice_in_words(game, advised)}")
        self._say(f"Type {'strike' if advice[0].action == STRIKE else 'ok'} to play the first.")

    def _undo(self) -> None:
        self._session.undo()
        self._told = len(self._session.actions)
        move = narration.move_in_words(self._session.game, self._session.undone[0], self._names)
        self._say(f"Taken back, with what followed it: {move}\nThe game now counts as assisted.")

    def _save(self, name: str) -> None:
        unused = (path for number in itertools.count(1) if not (path := Path(f"silvergold-{number}.json")).exists())
        path = files.expanded(name) if name else next(unused)
        if path.is_file() and not _holds_start_of(path, self._session):
            raise ValueError(f"{path} exists, and is no earlier save of this game: choose another name")
        self._session.to_replay().save(path)
        self._say(f"Saved to {path}. Go on with: silvergold play --terminal --load {files.as_typed(path)}")

    def _check_over(self) -> None:
        if not self._session.game.is_over:
            raise ValueError("the game is not over yet")

    def _review(self) -> None:
        self._check_over()
        session = self._session
        for seat, turns in coach.reviewed_turns(session).items():
            with self._console.status("Master is going through the moves"):
                verdicts = [coach.judge(session, index) for index in turns]
            solo = session.game.players == 1
            course = (f"{each.played.score:.0f}" if solo else f"{each.played.chance:.0%}" for each in verdicts)
            measure = "likely score" if solo else "chance of winning"
            self._say(f"{self._names[seat]}, {measure} turn by turn: {' '.join(course)}", "bold")
            costs = [f"turn {session.turn_number(each.move)} {each.points_lost:.2f}" for each in verdicts if each.exact]
            if costs:
                self._say(f"Exactly what each move cost, in points of expected score: {', '.join(costs)}")
            for verdict in coach.costliest(verdicts):
                game, turn = session.positions[verdict.move], session.turn_number(verdict.move)
                self._say(f"Turn {turn}, played: {narration.advice_in_words(game, verdict.played)}")
                self._say(f"  better: {narration.advice_in_words(game, verdict.best)}")

    def _again(self) -> None:
        self._check_over()
        self._sit_down(self._session.rematch())

    def _help(self) -> None:
        self._say(narration.rules_in_words(self._session.game.rules))
        self._say(_HELP)


def _holds_start_of(path: Path, session: Session) -> bool:
    try:
        return Replay.load(path).start.to_dict() == session.positions[0].to_dict()
    except ValueError:
        return False
