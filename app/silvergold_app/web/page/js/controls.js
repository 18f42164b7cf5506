// The table's buttons, and the keys that press them. Each button keeps its place from the deal to the end.

import { isDialogOpen } from "./dialogs.js";
import { html } from "./dom.js";
import { button } from "./icons.js";
import { t } from "./language.js";
import { confirms } from "./presses.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const REPEATED = ["turn", "mirror", "next", "place", "step"]; // a quick second press on these is meant

// A key's Latin name, which on a Persian keyboard is that of the key in the same place.
const keyName = ({ key, code }) =>
  /^[a-z0-9.]$/i.test(key) ? key.toUpperCase() : code === "Period" ? "." : code.replace(/^(Key|Digit)/, "");

// For each button: its key, what it does, and whether it can be used now.
const playing = (table) => ({
  turn: ["R", () => table.reorient("turned"), () => table.aim],
  mirror: ["M", () => table.reorient("mirrored"), () => table.aim],
  next: ["N", () => table.steer((aim) => aim.nextFit(), { pinned: true }), () => table.aim?.fits.length],
  hint: ["H", () => table.hints.ask(), () => table.aim],
  undo: ["U", () => table.session.undo(), () => table.view.canUndo],
  redo: ["Y", () => table.session.redo(), () => table.view.canRedo],
  strike: ["S", () => table.strike(), () => table.aim && table.view.turn.strike !== null],
  place: ["Enter", () => table.placeCard(), () => table.aim?.legal],
});

function watching(table) {
  const { place, session } = table;
  const step = () => {
    table.pace({ paused: true });
    table.step();
  };
  return {
    pause: ["P", () => table.pace({ paused: true }), () => session.awaitsAgent && !place.paused],
    resume: ["P", () => table.pace({ paused: false }), () => session.awaitsAgent && place.paused],
    step: [".", step, () => session.awaitsAgent],
    fast: ["F", () => table.pace({ fast: !place.fast }), () => session.awaitsAgent],
    insight: ["V", () => table.toggleInsight(), () => session.awaitsAgent || place.insight],
  };
}

export class Controls {
  #usable = new Map();
  buttons = {};

  constructor(table, left) {
    this.table = table;
    const offered = table.view.seats.some((seat) => seat.person) ? playing(table) : watching(table);
    for (const [name, [key, onclick, usable]] of Object.entries(offered)) {
      this.buttons[name] = button(name, t(name), {
        key,
        onclick,
        "data-repeats": REPEATED.includes(name),
        class: `do-${name} ${name === "place" ? "primary" : ""}`,
      });
      this.#usable.set(this.buttons[name], usable);
    }
    this.element = html("div", { class: "controls" }, Object.values(this.buttons));
    addEventListener("keydown", (event) => this.#press(event), { signal: left });
    addEventListener("mousedown", (event) => this.#keepFocusOnBoard(event), { signal: left });
  }

  show() {
    for (const [control, usable] of this.#usable) control.disabled = !usable();
    for (const name of ["fast", "insight"]) this.buttons[name]?.setAttribute("aria-pressed", this.table.place[name]);
  }

  // A clicked button would take the focus, and with it the next Enter.
  #keepFocusOnBoard(event) {
    if (isDialogOpen() || !event.target.closest("a, button")) return;
    event.preventDefault();
    this.table.board.focus();
  }

  #press(event) {
    const { table } = this;
    if (event.ctrlKey || event.metaKey || event.altKey || isDialogOpen()) return;
    if (confirms(event) && event.target.closest("a, summary, button:not(:disabled)")) return;
    const name = confirms(event) ? "Enter" : keyName(event);
    const control = [...document.querySelectorAll("[aria-keyshortcuts]:not(.card, :disabled)")].find(
      (one) => one.getAttribute("aria-keyshortcuts") === name,
    );
    if (event.key in ARROWS) table.steer((aim) => aim.nudge(...ARROWS[event.key]), { pinned: true });
    else if (/^[1-4]$/.test(name)) table.choose(name - 1);
    else if (control) control.click();
    else if (name === "Enter") table.board.refuse();
    else return;
    event.preventDefault();
    if (table.aim && !isDialogOpen()) table.board.focus();
  }
}
