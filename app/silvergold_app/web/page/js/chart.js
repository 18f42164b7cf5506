// The review's voyage: a value after each of the player's turns, and how high the best move would have reached.

import { html, svg } from "./dom.js";
import { number, t } from "./language.js";

/**
 * `points` has an entry for each turn: `{ value, best, rank, label }`, or nothing until it has been judged.
 * The lines stretch with the page, and the points are buttons laid over them, so both keep their size.
 */
export function chart({ points, end, ticks, format, chosen, choose }) {
  const [low, high] = [ticks[0], ticks.at(-1)];
  const across = (turn) => (100 * (turn + 0.5)) / (points.length + 1);
  const down = (value) => (100 * (high - value)) / (high - low);
  const known = points.filter(Boolean);
  const done = known.length === points.length;
  const route = [...known.map((point) => point.value), ...(done ? [end] : [])].map((value, turn) => [
    across(turn),
    down(value),
  ]);
  const lines = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    ticks.map((tick) => svg("path", { class: "grid", d: `M0 ${down(tick)}H100` })),
    route.length > 1 && [
      svg("path", { class: "area", d: `M${route[0][0]} 100L${route.join("L")}V100Z` }),
      svg("path", { class: "route", d: `M${route.join("L")}` }),
    ],
    known.map((point, turn) => point.rank && svg("path", { class: "loss", d: `M${route[turn]}V${down(point.best)}` })),
  );
  const at = (turn, value) => ({ "--x": `${across(turn)}%`, "--y": `${down(value)}%` });
  const stop = (point, turn) => [
    point.rank && html("i", { class: "better", ...at(turn, point.best) }),
    html(
      "button",
      {
        class: ["stop", point.rank && "costly"],
        title: point.label,
        "aria-label": point.label,
        "aria-pressed": turn === chosen,
        "data-turn": turn,
        onclick: () => choose(turn),
        "--width": `${100 / (points.length + 1)}%`,
        ...at(turn, point.value),
      },
      html("i", {}, point.rank && number(point.rank)),
      html("small", {}, (points.length <= 16 || turn % 5 === 4) && number(turn + 1)),
    ),
  ];
  return html(
    "div",
    { class: "voyage", dir: "ltr" },
    lines,
    ticks.map((tick) => html("span", { class: "tick", "aria-hidden": true, "--y": `${down(tick)}%` }, format(tick))),
    known.map(stop),
    done && html("span", { class: "treasure", title: t("result"), ...at(points.length, end) }, "✕"),
  );
}
