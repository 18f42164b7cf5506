// What is shown of a seat: its name and counts, its goals, its last move.

import { fill, html, range } from "./dom.js";
import { icon, seatIcon } from "./icons.js";
import { goalAt, isSea, island } from "./island.js";
import { agentName, goalName, number, percent, seatName, signed, t } from "./language.js";
import { SIDE, cellName, columnName } from "./outline.js";
import { goalIcon, shapeIcon } from "./symbols.js";

const MOST_PIPS = 12;

export const spoken = (text) => html("span", { class: "spoken" }, text);
const shown = (className, ...children) => html("span", { class: className, "aria-hidden": true }, children);

const count = (name, value, key) =>
  html(
    "span",
    { class: `count count-${name}`, title: t(key, { count: value }) },
    icon(name),
    shown("", number(value)),
    spoken(t(key, { count: value })),
  );

export const isAssisted = (game) => game.assisted || game.hints > 0;

// What the bar says of a game.
export function facts(view) {
  const badge = (className, name, key) =>
    html("span", { class: `badge ${className}`, title: t(key) }, icon(name), html("span", { class: "label" }, t(key)));
  return [
    html("span", { class: "deck" }, count("deck", view.deck, "count.deck"), shown("label", t("deck"))),
    view.finisher !== null && !view.over && badge("last-round", "flag", "lastRound"),
    isAssisted(view) && badge("assisted", view.assisted ? "undo" : "hint", "assisted"),
  ];
}

export function scoreLine({ seats }, note) {
  const score = (seat, index) => html("span", {}, `${seatName(seats, index)}: `, html("b", {}, number(seat.score)));
  return html("span", { class: "names" }, seats.map(score), note && html("span", {}, note));
}

export function seatHeading(view, index) {
  const seat = view.seats[index];
  return html(
    "div",
    { class: "seat-heading" },
    html("h2", { title: seatName(view.seats, index) }, seatIcon(seat), html("span", {}, seatName(view.seats, index))),
    html(
      "span",
      { class: "counts" },
      count("hand", seat.handSize, "count.hand"),
      count("strike", seat.strikes, "count.strikes"),
    ),
    html("span", { class: "score", title: t("score") }, spoken(t("score")), html("b", {}, number(seat.score))),
  );
}

// `gains` is the progress that the move being aimed would add.
export function goalList(view, seat, gains = []) {
  const items = seat.goals.map((goal, index) => {
    const gain = gains[index] ?? 0;
    const state = goal.progress === goal.number ? "complete" : goal.progress ? "started" : "untouched";
    const words = t("goal.state", { ...goal, name: goalName(goal.name), points: signed(goal.points) });
    const pip = (at) => html("i", { class: at < goal.progress ? "full" : at < goal.progress + gain && "gained" });
    return html(
      "li",
      {
        class: ["goal", state, gain > 0 && "gaining"],
        title: words,
        "data-goal": index,
        "--done": goal.progress / goal.number,
      },
      goalIcon(view, goal.name, index),
      shown("goal-name", goalName(goal.name)),
      shown("pips", goal.number <= MOST_PIPS && range(goal.number).map(pip)),
      shown(
        "fraction",
        state === "complete" ? icon("place") : t("goal.fraction", { ...goal, progress: goal.progress + gain }),
      ),
      shown("points", signed(goal.points)),
      spoken(words),
    );
  });
  return html("ul", { class: "goals", "aria-label": t("goals") }, items);
}

export function moveWords(move) {
  const values = { card: move.card, cells: move.cells.map(cellName).join(" ") };
  return t(move.cells.length ? (move.from_hand ? "move.hand" : "move.drawn") : "move.strike", values);
}

// Which card a move takes, since the drawn card and one in the hand may have the same shape.
export const cardWords = (move) =>
  t(move.cells.length ? (move.from_hand ? "source.hand" : "source.drawn") : "source.strike", { card: move.card });

// What an advised move is worth, in the same words under Hint and Thoughts.
export const worthWords = (view, { chance, score }) =>
  view.seats.length === 1 ? t("advice.score", { value: score }) : t("advice.chance", { value: percent(chance) });

// Moves are listed as the agent prefers them, and each is valued apart, so a later one may show the higher figure.
export function isOutranked(view, [first, ...others]) {
  const figure = ({ chance, score }) => Math.round(view.seats.length === 1 ? score * 10 : chance * 100);
  return others.some((other) => figure(other) > figure(first));
}

export const untrainedWords = (agent) => agent.untrained && t("untrained", { name: agentName(agent) });

// A move that is advised, with its worth if that is known, and perhaps a `note`.
export const moveButton = (view, move, note, onclick) =>
  html(
    "button",
    { class: "advice", title: moveWords(move), "aria-pressed": false, onclick },
    move.cells.length ? shapeIcon(view.shapes[move.card][move.orientation]) : icon("strike"),
    shown("source", t(move.cells.length ? (move.from_hand ? "card.hand" : "card.drawn") : "strike")),
    spoken(`${moveWords(move)}.`),
    html(
      "span",
      { class: "figures" },
      move.chance !== null && html("b", {}, worthWords(view, move)),
      note && html("small", {}, note),
    ),
  );

function lastMove(view, index) {
  const { last } = view.seats[index];
  const line = (card, className, text, words) =>
    html(
      "p",
      { class: ["last-move", className], title: words },
      shapeIcon(view.shapes[card][0]),
      shown("", text),
      spoken(words),
    );
  if (!view.over && view.toMove === index)
    return line(view.drawn, "drew", t("rival.drew"), t("rival.drewCard", { card: view.drawn }));
  if (!last) return html("p", { class: "last-move" }, t("rival.waiting"));
  if (!last.cells.length) return line(last.card, "struck", t("rival.strike"), moveWords(last));
  return line(last.card, "", t("rival.placed"), moveWords(last));
}

export function seatIsland(view, index, options) {
  const seat = view.seats[index];
  return island(seat, {
    label: t("island.of", { name: seatName(view.seats, index) }),
    last: seat.last?.cells,
    ...options,
  });
}

// Its button lasts for the whole game, so that no move falls between a press and its release.
export class RivalPanel {
  #parts = { heading: html("div"), rest: html("div") };

  constructor(enlarge) {
    this.chart = html("button", { class: "chart", onclick: () => enlarge(this.index) });
    this.element = html("section", { class: "rival panel" }, this.#parts.heading, this.chart, this.#parts.rest);
  }

  show(view, index, mover) {
    this.index = this.element.dataset.seat = index;
    this.element.classList.toggle("moving", !view.over && view.toMove === index);
    this.chart.title = t("island.enlarge", { name: seatName(view.seats, index) });
    this.chart.setAttribute("aria-label", this.chart.title);
    fill(this.#parts.heading, seatHeading(view, index));
    fill(this.chart, seatIsland(view, index, { metal: "silver", drop: mover === index }));
    fill(this.#parts.rest, goalList(view, view.seats[index]), lastMove(view, index));
  }
}

export function cellWords(seat, cell) {
  if (isSea(seat, cell)) return t("cell.sea");
  if (seat.placed.flat().includes(cell)) return t("cell.covered");
  return goalAt(seat, cell) < 0 ? t("cell.plain") : goalName(seat.goals[goalAt(seat, cell)].name);
}

// The island for a screen reader, which can walk a table cell by cell.
export function islandTable(view, index) {
  const row = (at) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, `${at + 1}`),
      range(SIDE).map((column) => html("td", {}, cellWords(view.seats[index], at * SIDE + column))),
    );
  const table = html(
    "table",
    {},
    html("caption", {}, t("island.of", { name: seatName(view.seats, index) })),
    html(
      "tr",
      {},
      html("td"),
      range(SIDE).map((column) => html("th", { scope: "col" }, columnName(column))),
    ),
    range(SIDE).map(row),
  );
  return html("div", { class: "spoken" }, table);
}
