// Master's best moves. The one that the ghost stands on is the chosen one.

import { fill, html } from "./dom.js";
import { number, percent, t } from "./language.js";
import { moveButton } from "./panels.js";
import { justChanged } from "./presses.js";

export class Hints {
  element = html("div", { class: "hints", "aria-live": "polite" });
  #thinking = false;

  constructor(table) {
    this.table = table;
  }

  // They show cards of the hand, so they wait until the hand itself is shown.
  get #kept() {
    const { aim, view, place } = this.table;
    return aim && place.hints?.revision === view.revision ? place.hints : null;
  }

  get chosen() {
    const advice = this.#kept?.moves[this.#kept.rank];
    const { aim } = this.table;
    return advice && (advice.cells.length ? advice.action === aim.legal?.action : !aim.ghost) ? advice : null;
  }

  // Asked again, it goes on to the next of the best moves.
  async ask() {
    const { table } = this;
    const { view } = table;
    if (this.#thinking) return;
    if (this.#kept) return this.#follow((this.#kept.rank + Boolean(this.chosen)) % this.#kept.moves.length);
    this.#thinking = true;
    fill(this.element, html("p", { class: "working" }, t("hint.thinking")));
    const moves = await table.session.hint();
    this.#thinking = false;
    if (!moves) return;
    table.place.hints = { revision: view.revision, moves, rank: 0 };
    view.hints += 1;
    table.showFacts();
    this.show();
  }

  show() {
    const { view } = this.table;
    const solo = view.seats.length === 1;
    const figures = ({ score, chance }) =>
      solo
        ? [html("b", {}, number(score)), html("small", { title: t("hint.finish") }, percent(chance))]
        : html("b", {}, percent(chance));
    const choice = (advice, rank) => moveButton(view, advice, figures(advice), () => this.#follow(rank));
    const kept = this.#kept;
    fill(this.element, kept && [html("p", {}, t(solo ? "hint.solo" : "hint.chance")), kept.moves.map(choice)]);
    justChanged(this.element);
    if (kept) this.#follow(kept.rank);
  }

  #follow(rank) {
    const advice = this.#kept.moves[rank];
    this.#kept.rank = rank;
    this.table.steer((aim) => (advice.cells.length ? aim.take(advice) : aim.lift()), { pinned: true });
  }

  markChosen() {
    const { chosen } = this;
    this.element
      .querySelectorAll(".advice")
      .forEach((choice, rank) => choice.setAttribute("aria-pressed", this.#kept?.moves[rank] === chosen));
  }
}
