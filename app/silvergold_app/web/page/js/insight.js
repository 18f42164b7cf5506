// What a model thinks of a position: the island shaded by how likely it is to cover each cell, and its likeliest moves.

import { report } from "./alert.js";
import { get } from "./api.js";
import { fill, html, svg } from "./dom.js";
import { outlined } from "./island.js";
import { agentName, percent, sentences, t } from "./language.js";
import { cellName, centreOf } from "./outline.js";
import { isOutranked, moveButton, moveWords, untrainedWords } from "./panels.js";
import { justChanged } from "./presses.js";

const FAINTEST = 0.02;

const shade = ({ probability, cell }) =>
  svg("g", { "data-cell": cellName(cell), "--likely": probability }, outlined([cell], "shade"));

const figure = ({ probability, cell }) =>
  svg(
    "g",
    { class: "likelihood", transform: `translate(${centreOf(cell)})` },
    svg("rect", { x: -47, y: 10, width: 94, height: 38, rx: 12 }),
    svg("text", { y: 42 }, percent(probability)),
  );

function legend(view, { agent, moves, samples }) {
  const key = (name, text) => html("li", {}, html("i", { class: `key-${name}` }), text);
  const worth = moves[0].chance !== null && [
    t(view.seats.length === 1 ? "insight.score" : "insight.chance"),
    isOutranked(view, moves) && t("insight.outranked"),
  ];
  const notes = sentences([...(worth || []), untrainedWords(agent)]);
  return html(
    "ul",
    { class: "legend" },
    key("shade", t(samples ? "insight.sampled" : "insight.policy", { count: samples })),
    key("outline", t("insight.outline")),
    notes !== "" && html("li", {}, notes),
  );
}

export class Insight {
  element = html("div", { class: "hints insight", "aria-live": "polite" });
  under = svg("g"); // the two layers that go on an island
  over = svg("g");
  index = null; // of the move that it is about
  #played = null;
  #seen = null;
  #wanted = null;
  #queue = Promise.resolve();

  get loading() {
    return this.#wanted !== null;
  }

  clear() {
    this.index = this.#played = this.#seen = this.#wanted = null;
    [this.element, this.under, this.over].forEach((part) => fill(part));
  }

  // Before move `index`, as `agent` sees it, or else the mover. A question that a later one overtakes is dropped.
  show(view, index, agent) {
    this.clear();
    const question = (this.#wanted = {});
    this.index = index;
    fill(this.element, html("p", { class: "working" }, t("insight.working")));
    const ask = () => get(`games/${view.id}/insight/${index}`, agent && { agent }).catch(report);
    return (this.#queue = this.#queue.then(async () => {
      const seen = this.#wanted === question && (await ask());
      if (this.#wanted !== question) return;
      [this.#seen, this.#wanted] = [seen, null];
      if (seen) this.#draw(view);
      else this.clear();
    }));
  }

  // The move has been made, so that is the one to select.
  showPlayed(view, move) {
    this.#played = move;
    if (this.#seen) this.#draw(view);
  }

  #draw(view) {
    const { agent, cells, moves } = this.#seen;
    const likely = cells
      .map((probability, cell) => ({ probability, cell }))
      .filter((one) => one.probability >= FAINTEST);
    const choose = (chosen) => {
      fill(this.over, chosen && outlined(chosen.cells, "favoured", 0), likely.map(figure));
      buttons.forEach((button, rank) => button.setAttribute("aria-pressed", moves[rank] === chosen));
    };
    const picks = (move) => t("insight.picks", { value: percent(move.probability) });
    const buttons = moves.map((move) => moveButton(view, move, picks(move), () => choose(move)));
    const title = html("p", {}, t("insight.title", { name: agentName(agent) }));
    fill(this.under, likely.map(shade));
    justChanged(fill(this.element, title, buttons, legend(view, this.#seen)));
    choose(moves.find((move) => !this.#played || moveWords(move) === moveWords(this.#played)));
  }
}
