// The goals' symbols and the cards' shapes. Every symbol has an outline of its own, so none depends on its colour.

import { svg } from "./dom.js";
import { CELL, centreOf, roundedOutline } from "./outline.js";

const SYMBOLS = new Map([
  ["star", "M0-33L9.500-11.500L33-9L15.500 7L20.500 30L0 18L-20.500 30L-15.500 7L-33-9L-9.500-11.500Z"],
  ["triangle", "M0-29L31 25H-31Z"],
  ["square", "M-23-23H23V23H-23Z"],
  ["circle", "M-26 0a26 26 0 1 0 52 0a26 26 0 1 0-52 0Z"],
  ["diamond", "M0-34L23 0L0 34L-23 0Z"],
  ["moon", "M8-29A29 29 0 1 0 29 13A24 24 0 0 1 8-29Z"],
  ["heart", "M0 29C-44 0-29-29-13-26C-6-25-2-20 0-15C2-20 6-25 13-26C29-29 44 0 0 29Z"],
  ["crown", "M-25 24L-32-18L-14-2L0-27L14-2L32-18L25 24Z"],
]);
const SHIELD = "M-26-26H26V4C26 18 12 27 0 32C-12 27-26 18-26 4Z";

// A goal with a name of the user's own is a shield that bears the goal's letter on the island.
export function symbol(name, goal, [x, y] = [0, 0]) {
  const known = SYMBOLS.has(name);
  return svg(
    "g",
    { class: ["symbol", known && `symbol-${name}`], "data-goal": goal, transform: `translate(${x} ${y})` },
    svg("path", { d: SYMBOLS.get(name) ?? SHIELD }),
    !known && svg("text", { y: 12 }, String.fromCharCode(65 + goal)),
  );
}

export const symbolIcon = (name, goal) =>
  svg("svg", { class: "goal-icon", viewBox: "-38 -38 76 76", "aria-hidden": true }, symbol(name, goal));

// A shape in a frame of at least `room` cells across and down, so that shapes share one scale.
export function shapeIcon(shape, className, room = [3, 3]) {
  const size = [shape.width, shape.height].map((cells, axis) => Math.max(cells, room[axis]) * CELL + 20);
  const corner = [shape.width, shape.height].map((cells, axis) => (cells * CELL - size[axis]) / 2);
  const studs = shape.cells
    .map(centreOf)
    .map(([x, y]) => svg("rect", { x: x - 30, y: y - 30, width: 60, height: 60, rx: 12 }));
  return svg(
    "svg",
    { class: ["shape", className], viewBox: [...corner, ...size].join(" "), "aria-hidden": true },
    svg("path", { d: roundedOutline(shape.cells) }),
    studs,
  );
}

export const goalIcon = (view, name, goal) =>
  view.rules.goal === "collect" ? shapeIcon(view.shapes[name][0], "goal-icon") : symbolIcon(name, goal);
