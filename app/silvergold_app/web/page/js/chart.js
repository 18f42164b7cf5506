// The review's voyage: a value after each of the player's turns, and how high the best move would have reached.
// The lines stretch with the page, and the points are buttons laid over them, so both keep their size.

import { fill, html, range, svg } from "./dom.js";
import { number, t } from "./language.js";

const styled = (element, properties) =>
  Object.entries(properties).forEach(([name, value]) => element.style.setProperty(name, value));

export class Chart {
  #drawing = html("div");

  // The buttons last while the chart grows, so that none changes under a press.
  constructor(turns, choose) {
    this.stops = range(turns).map((turn) =>
      html("button", { hidden: true, onclick: () => choose(turn), "--width": `${100 / (turns + 1)}%` }),
    );
    this.element = html("div", { class: "voyage", dir: "ltr" }, this.#drawing, this.stops);
  }

  // `points` has `{ value, best, rank, label, turn }` for each move that has been judged. From `exactFrom` on, they are exact.
  show({ points, end, ticks, exactFrom, format, chosen }) {
    const [low, high, turns] = [ticks[0], ticks.at(-1), this.stops.length];
    const across = (turn) => (100 * (turn + 0.5)) / (turns + 1);
    const down = (value) => (100 * (high - value)) / (high - low);
    const at = (turn, value) => ({ "--x": `${across(turn)}%`, "--y": `${down(value)}%` });
    const done = points.length === turns;
    const values = [...points.map((point) => point.value), ...(done ? [end] : [])];
    const route = values.map((value, turn) => [across(turn), down(value)]);
    const lines = svg(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
      ticks.map((tick) => svg("path", { class: "grid", d: `M0 ${down(tick)}H100` })),
      route.length > 1 && [
        svg("path", { class: "area", d: `M${route[0][0]} 100L${route.join("L")}V100Z` }),
        svg("path", { class: "route", d: `M${route.join("L")}` }),
      ],
      points.map(({ rank, best }, turn) => rank && svg("path", { class: "loss", d: `M${route[turn]}V${down(best)}` })),
    );
    fill(
      this.#drawing,
      exactFrom < points.length &&
        html("span", { class: "exact", "--x": `${across(exactFrom - 0.5)}%` }, t("review.exactPart")),
      lines,
      ticks.map((tick) => html("span", { class: "tick", "aria-hidden": true, "--y": `${down(tick)}%` }, format(tick))),
      points.map(({ rank, best }, turn) => rank && html("i", { class: "better", ...at(turn, best) })),
      done && html("span", { class: "treasure", title: t("result"), ...at(turns, end) }, "✕"),
    );
    points.forEach(({ value, rank, label, turn }, index) => {
      const stop = this.stops[index];
      Object.assign(stop, { hidden: false, className: rank ? "stop costly" : "stop", title: label });
      stop.setAttribute("aria-label", label);
      stop.setAttribute("aria-pressed", index === chosen);
      styled(stop, at(index, value));
      fill(
        stop,
        html("i", {}, rank && number(rank)),
        html("small", {}, (turns <= 14 || index % 2 === 0) && number(turn)),
      );
    });
  }
}
