// Master's best moves. One is marked on the island, and it is the chosen one while the ghost stands on it.

import { fill, html } from "./dom.js";
import { iconButton } from "./icons.js";
import { percent, sentences, t } from "./language.js";
import { isOutranked, moveButton, untrainedWords } from "./panels.js";
import { justChanged } from "./presses.js";

export class Hints {
  element = html("div", { class: "hints", "aria-live": "polite" });
  #thinking = false;

  constructor(table) {
    this.table = table;
  }

  get #kept() {
    const { view, place } = this.table;
    return place.hints?.revision === view.revision ? place.hints : null;
  }

  // They show cards of the hand, so they wait until the hand itself is shown.
  get marked() {
    return this.table.aim && this.#kept?.open ? this.#kept.moves[this.#kept.rank] : null;
  }

  get chosen() {
    const [advice, { aim }] = [this.marked, this.table];
    return advice && (advice.cells.length ? advice.action === aim.legal?.action : !aim.ghost) ? advice : null;
  }

  // Asked again, it goes on to the next of the best moves.
  async ask() {
    const { table } = this;
    const { view, aim } = table;
    if (this.#thinking) return;
    if (this.marked) return this.#follow((this.#kept.rank + Boolean(this.chosen)) % this.#kept.moves.length);
    if (this.#kept) return this.#setOpen(true);
    const held = () => JSON.stringify([aim.slot, aim.orientation]);
    const before = held();
    this.#thinking = true;
    fill(this.element, html("p", { class: "working" }, t("hint.thinking")));
    const moves = await table.session.hint();
    this.#thinking = false;
    if (!moves) return;
    table.place.hints = { revision: view.revision, moves, rank: 0, open: true };
    view.hints += 1;
    table.showFacts();
    this.show(held() === before);
  }

  #setOpen(open) {
    this.#kept.open = open;
    this.show();
  }

  // Hints may come at any moment, so they never take the ghost from a place where the player could put it.
  show(mayAim = true) {
    const { view, aim, board, controls } = this.table;
    const note = ({ chance }) => view.seats.length === 1 && t("hint.finish", { value: percent(chance) });
    const choice = (advice, rank) => moveButton(view, advice, note(advice), () => this.#follow(rank));
    const close = iconButton("close", t("hint.close"), {
      class: "bare",
      "aria-keyshortcuts": "Escape",
      onclick: () => this.#setOpen(false),
    });
    const moves = this.marked && this.#kept.moves;
    const caption = moves && [
      t(isOutranked(view, moves) ? "hint.outranked" : "hint.best"),
      untrainedWords(view.analyst),
    ];
    justChanged(fill(this.element, moves && [html("p", {}, sentences(caption)), close, moves.map(choice)]));
    if (!this.marked || !mayAim || aim.legal) return this.table.aimed();
    this.#follow(this.#kept.rank);
    for (const control of [board.element, controls.buttons.place]) justChanged(control);
  }

  #follow(rank) {
    const advice = this.#kept.moves[rank];
    this.#kept.rank = rank;
    this.table.steer((aim) => (advice.cells.length ? aim.take(advice) : aim.lift()), { pinned: true });
  }

  markChosen() {
    this.element
      .querySelectorAll(".advice")
      .forEach((choice, rank) => choice.setAttribute("aria-pressed", rank === this.#kept?.rank));
  }
}
