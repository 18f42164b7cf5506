// Line drawings on a 24 by 24 grid.

import { html, svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const ICONS = {
  easy: `M2 12c4-7 11-7 15 0c-4 7-11 7-15 0zM17 12l5-5v10zM10 8c1.5 2.5 1.5 5.5 0 8${ring(6.5, 11, 0.3)}`,
  medium: `${ring(12, 4.5, 2.2)}M12 7v15M8 10h8M3.5 14c.5 5 4 7 8.5 8c4.5-1 8-3 8.5-8M2 16.5l1.5-2.5l2.7 1.3M22 16.5l-1.5-2.5l-2.7 1.3`,
  hard: `${ring(12, 12, 7)}${ring(12, 12, 2)}M12 1.5v8.5M12 14v8.5M1.5 12h8.5M14 12h8.5M4.5 4.5l6 6M13.5 13.5l6 6M19.5 4.5l-6 6M10.5 13.5l-6 6`,
  master: `M12 2.5c-5 0-8.5 3.3-8.5 8c0 3 1.5 5 4 6v4.5h9v-4.5c2.5-1 4-3 4-6c0-4.7-3.5-8-8.5-8zM10.5 18.5v2.5M13.5 18.5v2.5M12 14v1${ring(8.5, 11, 1.6)}${ring(15.5, 11, 1.6)}`,
  agent: `M5 8h14v12h-14zM12 8v-3M9.5 16.5h5M2 12v4M22 12v4${ring(12, 3.7, 1.2)}${ring(9, 12.5, 0.5)}${ring(15, 12.5, 0.5)}`,
  person: `${ring(12, 8, 4)}M4 21c.5-5 4-6.5 8-6.5s7.5 1.5 8 6.5`,
  turn: "M20 12a8 8 0 1 1-3-6.2M17.5 1.5v5h-5",
  mirror: "M12 2v3M12 8v3M12 14v3M12 20v2M8.5 6v12h-6.5zM15.5 6v12h6.5z",
  next: `${ring(10, 10, 6.5)}M15 15l6.5 6.5`,
  place: "M4 13l5.5 5.5l10.5-13",
  strike: "M5 5l14 14M19 5l-14 14",
  close: "M6 6l12 12M18 6l-12 12",
  hint: "M9 18h6M10 21.5h4M9 15c0-2-3.5-3-3.5-6.5a6.5 6.2 0 0 1 13 0c0 3.5-3.5 4.5-3.5 6.5z",
  undo: "M8 4l-5 5l5 5M3 9h11.5a5.5 5.5 0 0 1 0 11h-5",
  redo: "M16 4l5 5l-5 5M21 9h-11.5a5.5 5.5 0 0 0 0 11h5",
  save: "M12 3v12M7 10.5l5 5l5-5M4 16v5h16v-5",
  load: "M12 16v-12M7 8.5l5-5l5 5M4 16v5h16v-5",
  rules: `${ring(12, 12, 10)}M9 9.5a3 3 0 1 1 4.5 2.6c-1 .6-1.5 1.2-1.5 2.2M12 17.5v.1`,
  map: "M3 6l6-2.5l6 2.5l6-2.5v14.5l-6 2.5l-6-2.5l-6 2.5zM9 3.5v14.5M15 6v14.5",
  deck: "M8 3h12v15h-12zM4 7v14.5h12",
  hand: "M9 4h8v13h-8zM6 6l-3.5 1l3 13l7-1.5M20 7l2 .5l-2.5 12.5",
  flag: "M5 22v-19M5 4c5-3 9 3 15 0v10c-6 3-10-3-15 0",
  pause: "M8 5v14M16 5v14",
  resume: "M7 4l13 8l-13 8z",
  step: "M5 5l10 7l-10 7zM19 5v14",
  fast: "M3 6l8 6l-8 6zM13 6l8 6l-8 6z",
  review: "M3 3v18h18M7 15l4-6l4 4l5-8",
  add: "M12 5v14M5 12h14",
  remove: "M4 7h16M9 7v-3h6v3M6 7l1 14h10l1-14M10 11v6M14 11v6",
  sail: "M3 17h18l-3 4h-12zM12 17v-15c5 3 7 7 7 12h-7M9 6c-2 2-3.5 5-4 8h4z",
  moves: "M9 6h12M9 12h12M9 18h12M3.5 6h1M3.5 12h1M3.5 18h1",
  insight: "M1.5 12c5-9 16-9 21 0c-5 9-16 9-21 0zM9.5 9.5h5v5h-5z",
  eye: `M1.5 12c5-9 16-9 21 0c-5 9-16 9-21 0z${ring(12, 12, 3)}`,
};

export const icon = (name) =>
  svg(
    "svg",
    { class: ["icon", `icon-${name}`], viewBox: "0 0 24 24", "aria-hidden": true },
    svg("path", { d: ICONS[name] }),
  );

export const seatIcon = (seat) => icon(seat.person ? "person" : (seat.level ?? "agent"));

export function button(name, text, { key, ...attributes }) {
  return html(
    attributes.href ? "a" : "button",
    {
      type: attributes.href ? null : "button",
      ...(key && { "aria-keyshortcuts": key }),
      ...attributes,
      class: ["button", attributes.class],
    },
    name && icon(name),
    html("span", { class: "label" }, text),
    key && html("kbd", { "aria-hidden": true }, key === "Enter" ? "↵" : key),
  );
}

export const iconButton = (name, label, attributes) =>
  button(name, label, { title: label, ...attributes, class: `icon-only ${attributes.class ?? ""}` });
