// One turn of a review: the move that was played, beside a better one.

import { openGame, post } from "./api.js";
import { html } from "./dom.js";
import { button } from "./icons.js";
import { island, proposal } from "./island.js";
import { number, percent, precise, t } from "./language.js";
import { cardWords, moveWords } from "./panels.js";

export const isCostly = (verdict) => verdict.chanceLost > 0 || verdict.pointsLost > 0;

export function islandFigure(seat, drawing, caption, note, stamp) {
  return html(
    "figure",
    {},
    html("div", { class: "chart" }, island(seat, { metal: "silver", ...drawing }), stamp),
    html("figcaption", {}, caption, note && html("small", {}, note)),
  );
}

// `rank` is its place among the costliest moves, if it is shown as one of them.
export function comparison(view, verdict, rank) {
  const { before, played, best, index, turn, exact } = verdict;
  const costly = isCostly(verdict);
  const inPoints = view.seats.length === 1 || (costly && !verdict.chanceLost);
  // Rounded first, so that the loss is the difference of the two figures shown.
  const hundredths = (value) => Math.round(value * 100) / 100;
  const worth = ({ score, chance }) => (!inPoints ? hundredths(chance) : exact ? hundredths(score) : Math.round(score));
  const format = inPoints ? (value) => t("review.points", { count: precise(value) }) : percent;
  const side = (advice, title, className) =>
    islandFigure(
      before,
      { label: moveWords(advice), over: proposal(before, advice.cells, className) },
      [html("span", {}, t(title)), html("b", {}, format(worth(advice)))],
      cardWords(advice),
      !advice.cells.length && html("span", { class: "stamp" }, t("rival.strike")),
    );
  const again = () => openGame(() => post(`games/${view.id}/review/${index}/again`));
  const loss = t(exact ? "review.exactLoss" : "review.loss", { cost: format(worth(best) - worth(played)) });
  return html(
    "article",
    { class: ["comparison", rank && "panel"] },
    html(
      "h3",
      {},
      rank && html("i", { class: "rank" }, number(rank)),
      t("review.turn", { number: turn }),
      html("small", {}, costly ? loss : t(verdict.forced ? "review.forced" : exact ? "review.optimal" : "review.good")),
    ),
    html(
      "div",
      { class: "sides" },
      side(played, "review.played", costly ? "mistaken" : "sound"),
      costly && side(best, "review.better", "sound"),
    ),
    button("undo", t(view.seats[played.seat].person ? "review.again" : "review.takeOver"), { onclick: again }),
  );
}
