// What a model thinks of a position: the island shaded by how likely it is to cover each cell, and its best moves.

import { report } from "./alert.js";
import { get } from "./api.js";
import { fill, html, svg } from "./dom.js";
import { outlined } from "./island.js";
import { agentName, number, percent, t } from "./language.js";
import { cellName, centreOf } from "./outline.js";
import { moveButton } from "./panels.js";
import { justChanged } from "./presses.js";

const FAINTEST = 0.02;

export class Insight {
  element = html("div", { class: "hints insight", "aria-live": "polite" });
  under = svg("g"); // the two layers that go on an island
  over = svg("g");
  #wanted = null;
  #queue = Promise.resolve();

  get loading() {
    return this.#wanted !== null;
  }

  clear() {
    this.#wanted = null;
    [this.element, this.under, this.over].forEach((part) => fill(part));
  }

  // Before move `index`, as `agent` sees it, or else the mover. A question that a later one overtakes is dropped.
  show(view, index, agent) {
    this.clear();
    const question = (this.#wanted = {});
    fill(this.element, html("p", { class: "working" }, t("insight.working")));
    const ask = () => get(`games/${view.id}/insight/${index}`, agent && { agent }).catch(report);
    return (this.#queue = this.#queue.then(async () => {
      const seen = this.#wanted === question && (await ask());
      if (this.#wanted !== question) return;
      this.clear();
      if (seen) this.#draw(view, seen);
    }));
  }

  #draw(view, { agent, cells, moves, samples }) {
    const likely = cells
      .map((probability, cell) => ({ probability, cell }))
      .filter((one) => one.probability >= FAINTEST);
    const shade = ({ probability, cell }) =>
      svg("g", { "data-cell": cellName(cell), "--likely": probability }, outlined([cell], "shade"));
    const figure = ({ probability, cell }) =>
      svg("text", { class: "likelihood", y: 42, transform: `translate(${centreOf(cell)})` }, percent(probability));
    const choose = (chosen) => {
      fill(this.over, outlined(chosen.cells, "favoured", 0), likely.map(figure));
      buttons.forEach((button, rank) => button.setAttribute("aria-pressed", moves[rank] === chosen));
    };
    const solo = view.seats.length === 1;
    const worth = ({ score, chance }) => (solo ? number(score) : percent(chance));
    const valued = moves[0].chance !== null;
    const figures = (move) => [
      html("b", { title: t("insight.probability") }, percent(move.probability)),
      valued && html("small", {}, t(solo ? "insight.score" : "insight.chance", { value: worth(move) })),
    ];
    const buttons = moves.map((move) => moveButton(view, move, figures(move), () => choose(move)));
    const name = agentName(agent);
    const summary = [
      valued && t(solo ? "insight.solo" : "insight.value", { name, value: worth(moves[0]) }),
      samples ? t("insight.sampled", { name, count: samples }) : t("insight.policy"),
    ];
    fill(this.under, likely.map(shade));
    justChanged(fill(this.element, html("p", {}, summary.filter(Boolean).join(" ")), buttons));
    choose(moves[0]);
  }
}
