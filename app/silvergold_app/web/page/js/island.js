// An island as an old sea chart.

import { range, svg } from "./dom.js";
import { CELL, SIDE, cellName, centreOf, coastline, columnName, noise, roundedOutline } from "./outline.js";
import { symbol } from "./symbols.js";

const SEA = "~";
const BOARD = SIDE * CELL;
const WAVES = "M-27-7q7-11 14 0q7-11 14 0q7-11 14 0M-13 13q7-11 14 0q7-11 14 0q7-11 14 0";
const ORNAMENTS = [
  ["ship", "M-25 12H26L17 25H-16ZM1 8V-28C16-20 21-6 21 8ZM-5-20C-14-12-19-2-20 8H-5Z"],
  ["compass", "M0-30L6-6L30 0L6 6L0 30L-6 6L-30 0L-6-6ZM0-30V30M-30 0H30M-15-15L-6-6M15-15L6-6M15 15L6 6M-15 15L-6 6"],
  ["whale", "M-6 22C-3 12-4 4-6 0C-18 0-26-8-27-19C-16-14-6-18 0-9C6-18 16-14 27-19C26-8 18 0 6 0C5 8 7 15 11 22Z"],
];

export const goalAt = (seat, cell) => "abcdefgh".indexOf(seat.island.join("")[cell]);
export const isSea = (seat, cell) => seat.island.join("")[cell] === SEA;

export const outlined = (cells, className, inset = 4) =>
  svg("path", { class: className, d: roundedOutline(cells, inset) });

export function symbolsOn(seat, cells) {
  return cells.map((cell) => {
    const goal = goalAt(seat, cell);
    return goal >= 0 && symbol(seat.goals[goal].name, goal, centreOf(cell));
  });
}

function seaMarks(sea) {
  return sea
    .toSorted((one, other) => noise(one, sea.length) - noise(other, sea.length))
    .map((cell, index) => {
      const [name, d] = ORNAMENTS[index] ?? ["waves", WAVES];
      const calm = name === "waves" && noise(cell, 1) < 0.3;
      return !calm && svg("path", { class: ["ornament", name], d, transform: `translate(${centreOf(cell)})` });
    });
}

function coordinates() {
  return range(SIDE).flatMap((index) => [
    svg("text", { class: "coordinate", x: (index + 0.5) * CELL, y: -18 }, columnName(index)),
    svg("text", { class: "coordinate", x: -33, y: (index + 0.5) * CELL + 11 }, `${index + 1}`),
  ]);
}

function piece(seat, cells, className, order) {
  return svg(
    "g",
    { class: ["piece", className], "--order": order, "data-cells": cells.map(cellName).join(" ") },
    outlined(cells, "plate"),
    outlined(cells, "shine", 11),
    symbolsOn(seat, cells),
  );
}

/**
 * `last` is the cells of a placed shape to mark, and `drop` lets it fall into place.
 * `under` is drawn on the land beneath the symbols, and `over` on top of everything.
 */
export function island(seat, { label, metal = "gold", last = [], drop = false, lettered = false, under, over }) {
  const cells = range(SIDE * SIDE);
  const land = cells.filter((cell) => !isSea(seat, cell));
  const covered = new Set(seat.placed.flat());
  const [coast, margin] = [coastline(land), lettered ? 54 : 34];
  const frame = { x: -margin, y: -margin, width: BOARD + margin + 34, height: BOARD + margin + 34 };
  const isLast = (shape) => shape.includes(last[0]);
  return svg(
    "svg",
    {
      class: ["island", metal],
      viewBox: Object.values(frame).join(" "),
      ...(label ? { role: "img", "aria-label": label } : { "aria-hidden": true }),
    },
    svg("rect", { class: "sea", ...frame }),
    ["deep", "shallows", "surf", "coast"].map((name) => svg("path", { class: name, d: coast })),
    seaMarks(cells.filter((cell) => isSea(seat, cell))),
    lettered && coordinates(),
    svg("path", { class: "tiles", d: land.map((cell) => roundedOutline([cell], 3, 10)).join("") }),
    under,
    symbolsOn(
      seat,
      land.filter((cell) => !covered.has(cell)),
    ),
    seat.placed
      .toSorted((one, other) => isLast(one) - isLast(other))
      .map((shape, order) => piece(seat, shape, isLast(shape) && (drop ? "last drop" : "last"), order)),
    over,
  );
}

// A shape that is not placed yet, or that might have been.
export const proposal = (seat, cells, className) =>
  svg("g", { class: ["proposal", className] }, outlined(cells, "plate"), symbolsOn(seat, cells));

export function cross(cell) {
  const d = "M-24-24L24 24M24-24L-24 24";
  const strokes = ["halo", "stroke"].map((name) => svg("path", { class: name, d }));
  return svg("g", { class: "cross", transform: `translate(${centreOf(cell)})` }, strokes);
}
