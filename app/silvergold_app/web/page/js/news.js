// What the table says: the line under the island, and what has just happened.

import { goalName, isYou, list, seatName, signed, t } from "./language.js";
import { cellName } from "./outline.js";
import { cellWords, moveWords } from "./panels.js";

export const byTouch = () => matchMedia("(hover: none)").matches;

export function outcome(view) {
  const { seats, winners } = view;
  if (seats.length === 1) return t(seats[0].score > 0 ? "result.solo" : "result.soloLow", { score: seats[0].score });
  if (winners.length > 1) return t("result.tie", { names: list(winners.map((seat) => seatName(seats, seat))) });
  return isYou(seats, winners[0]) ? t("result.you") : t("result.other", { name: seatName(seats, winners[0]) });
}

function aimWords(view, aim, preview) {
  if (!aim.fits.length) return t(view.turn.strike === null ? "status.noRoom" : "status.noRoomOrStrike");
  if (!aim.ghost) {
    if (view.turn.strike !== null) return t("status.strikeOrHand");
    return t(!aim.fitsAsItLies.length ? "status.turnIt" : byTouch() ? "status.touch" : "status.mouse");
  }
  if (!preview) return null;
  if (preview.objection) {
    const { kind, cell } = preview.objection;
    const why = t(`objection.${kind}`, { cell: cell === null ? "" : cellName(cell) });
    return aim.fitsAsItLies.length ? why : `${why} ${t("status.turnIt")}`;
  }
  const { completed, points } = preview.move;
  const goals = list(completed.map((goal) => goalName(view.seats[view.toMove].goals[goal].name)));
  return t(completed.length ? "status.completes" : points ? "status.scores" : "status.fits", {
    goals,
    points: signed(points),
  });
}

// Null while the server's word on the ghost is on its way.
export function status({ view, paused }, aim, preview) {
  const name = seatName(view.seats, view.toMove);
  if (view.over) return outcome(view);
  if (aim) return aimWords(view, aim, preview);
  if (view.turn) return t("notice.strikeText");
  if (view.seats[view.toMove].person) return t("notice.pass", { name });
  return t(paused ? "status.paused" : "status.thinking", { name });
}

// The ghost, for someone who cannot see it.
export function ghostWords(view, aim) {
  const cells = aim.cellsOf(aim.ghost).map((cell) => `${cellName(cell)} ${cellWords(view.seats[view.toMove], cell)}`);
  return `${aim.cards[aim.slot]}: ${list(cells)}.`;
}

// The move that led from one view to the next, if it was one move.
export function latestMove(before, view) {
  if (view.moves !== before.moves + 1) return null;
  return view.seats.map((seat) => seat.last).find((last) => last?.index === before.moves);
}

export const moveNews = (view, move) => `${seatName(view.seats, move.seat)}: ${moveWords(move)}.`;

export function headline(before, view, move, focus) {
  if (view.over) return null;
  if (view.finisher !== null && before.finisher === null) {
    return t(isYou(view.seats, view.finisher) ? "news.youFinished" : "news.finished", {
      name: seatName(view.seats, view.finisher),
    });
  }
  if (move.seat !== focus || !move.completed.length) return null;
  const goals = list(move.completed.map((goal) => goalName(view.seats[focus].goals[goal].name)));
  return t("news.completed", { goals, points: signed(move.points) });
}
