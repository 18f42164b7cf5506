// What the table says: the line under the island, and what has just happened.

import { goalName, isYou, list, seatName, sentences, signed, t } from "./language.js";
import { cellName } from "./outline.js";
import { cellWords, moveWords } from "./panels.js";

export const byTouch = () => matchMedia("(hover: none)").matches;

export function outcome(view) {
  const { seats, winners } = view;
  if (seats.length === 1) return t(seats[0].score > 0 ? "result.solo" : "result.soloLow", { score: seats[0].score });
  if (winners.length > 1) return t("result.tie", { names: list(winners.map((seat) => seatName(seats, seat))) });
  return isYou(seats, winners[0]) ? t("result.you") : t("result.other", { name: seatName(seats, winners[0]) });
}

// Why the game is over.
export function ending({ seats, finisher, deck }) {
  if (finisher === null) return t("result.deck");
  if (seats.length === 1) return t("result.soloFinished");
  const wentOut = t(isYou(seats, finisher) ? "result.youWentOut" : "result.wentOut", {
    name: seatName(seats, finisher),
  });
  return deck ? wentOut : `${wentOut} ${t("result.deck")}`;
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
export function status({ view, state, aim, hints, place, explained }, preview) {
  const name = seatName(view.seats, view.toMove);
  if (view.over) return outcome(view);
  if (explained) return t("status.played", { name: seatName(view.seats, explained.seat), move: moveWords(explained) });
  if (hints.chosen?.cells.length === 0) return t("status.hintStrike", { card: view.drawn });
  const words = aim && aimWords(view, aim, preview);
  if (aim) return words && sentences([view.turn.last ? t("status.last") : !aim.ghost && t("status.yourTurn"), words]);
  if (state === "strike") return t(isYou(view.seats, view.toMove) ? "status.strike" : "status.strikeOf", { name });
  if (state !== "agent") return t(`notice.${state}`, { name });
  return t(place.paused ? "status.paused" : "status.thinking", { name });
}

// The ghost, for someone who cannot see it.
export function ghostWords(view, aim) {
  const cells = aim.cellsOf(aim.ghost).map((cell) => `${cellName(cell)} ${cellWords(view.seats[view.toMove], cell)}`);
  return `${aim.cards[aim.slot]}: ${list(cells)}.`;
}

function earnings({ earned: count, completed, unearned }) {
  const key = unearned ? (count ? "fewer" : "none") : count === 1 ? "one" : "several";
  return t(`news.earned.${key}`, { count, due: completed.length, cause: unearned && t(`news.${unearned}`) });
}

// What the rules made of a move, a sentence for each event.
export function events(view, move) {
  const { goals } = view.seats[move.seat];
  const completed = ({ name, number }) => t("news.completed", { goal: goalName(name), number });
  return [
    ...move.completed.map((goal) => completed(goals[goal])),
    move.completed.length > 0 && earnings(move),
    move.completed_all && t("news.completedAll"),
    move.began_last_round && t("news.lastRound"),
  ].filter(Boolean);
}

// All that a move did. A hand card also decides what becomes of the drawn one.
export const moveNews = (view, move) =>
  sentences([
    `${seatName(view.seats, move.seat)}: ${moveWords(move)}.`,
    move.from_hand && t(`news.drawn.${view.rules.hand}`, { card: move.drawn }),
    move.points !== 0 && t("news.points", { points: signed(move.points) }),
    ...events(view, move),
  ]);

export function headline(view, move) {
  const text = events(view, move).join(" ");
  return text && (isYou(view.seats, move.seat) ? text : `${seatName(view.seats, move.seat)}: ${text}`);
}

export function takenBack(view, [first, ...later]) {
  const values = { name: seatName(view.seats, first.seat), move: moveWords(first), count: later.length };
  return sentences([t("news.undone", values), later.length && t("news.undoneToo", values)]);
}

// Who must take how many strikes in a row, given the seat of each.
export function strikesInARow(seats, run) {
  const share = (seat) =>
    t("notice.strikesOf", { name: seatName(seats, seat), count: run.filter((other) => other === seat).length });
  return t("notice.strikes", { shares: list([...new Set(run)].map(share)) });
}
