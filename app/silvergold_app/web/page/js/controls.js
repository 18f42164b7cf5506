// The table's buttons, and the keys that press them.

import { playAgain, showResult } from "./dialogs.js";
import { html } from "./dom.js";
import { button } from "./icons.js";
import { t } from "./language.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A key's Latin name, which on a Persian keyboard is that of the key in the same place.
const keyName = ({ key, code }) =>
  /^[a-z0-9.]$/i.test(key) ? key.toUpperCase() : code === "Period" ? "." : code.replace(/^(Key|Digit)/, "");

export class Controls {
  constructor(table, left) {
    const { session } = table;
    const pace = (settings) => {
      session.pace(settings);
      table.aimed();
    };
    const step = () => {
      pace({ paused: true });
      if (session.awaitsAgent) session.send("advance");
    };
    const make = (name, key, onclick, className) =>
      button(name, t(name), { key, onclick, class: `do-${name} ${className ?? ""}` });
    this.table = table;
    this.buttons = {
      turn: make("turn", "R", () => table.reorient("turned")),
      mirror: make("mirror", "M", () => table.reorient("mirrored")),
      next: make("next", "N", () => table.steer((aim) => aim.nextFit())),
      hint: make("hint", "H", () => table.hint()),
      undo: make("undo", "U", () => session.undo()),
      strike: make("strike", "S", (event) => event.detail < 2 && table.strike()),
      place: make("place", "Enter", () => table.place(), "primary"),
      pause: make("pause", "P", () => pace({ paused: true }), "primary"),
      resume: make("resume", "P", () => pace({ paused: false }), "primary"),
      step: make("step", ".", step),
      fast: make("fast", "F", () => pace({ fast: !session.fast })),
      result: button("flag", t("result"), { onclick: () => showResult(table.view) }),
      review: button("review", t("review"), { href: `#/review/${table.view.id}` }),
      again: button("sail", t("again"), { class: "primary do-again", onclick: () => playAgain(table.view) }),
    };
    this.element = html("div", { class: "controls" }, Object.values(this.buttons));
    addEventListener("keydown", (event) => this.#press(event), { signal: left });
  }

  show() {
    const { view, aim, session } = this.table;
    const playing = view.seats.some((seat) => seat.person);
    // An agent that failed leaves the game paused, so people get these buttons too.
    const watching = !view.over && (!playing || (session.paused && session.awaitsAgent));
    const moving = !view.over && !watching;
    const usable = {
      ...(moving && { turn: aim, mirror: aim, next: aim?.fits.length, hint: aim, place: aim?.legal }),
      ...(playing && !watching && { undo: view.canUndo }),
      ...(aim && view.turn.strike !== null && { strike: true }),
      ...(watching && { [session.paused ? "resume" : "pause"]: true, step: true, fast: true }),
      ...(view.over && { result: true, review: true, again: true }),
    };
    const focused = document.activeElement;
    for (const [name, control] of Object.entries(this.buttons)) {
      control.hidden = !(name in usable);
      control.disabled = !usable[name];
    }
    this.buttons.fast.setAttribute("aria-pressed", session.fast);
    if (watching && focused.hidden) this.buttons[session.paused ? "resume" : "pause"].focus();
  }

  #press(event) {
    const { table } = this;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    const confirms = event.key === "Enter" || event.key === " ";
    if (confirms && event.repeat) return event.preventDefault();
    if (confirms && event.target.closest("a, button:not(:disabled)")) return;
    const name = keyName(event);
    const control = Object.values(this.buttons).find(
      (one) => !one.disabled && one.getAttribute("aria-keyshortcuts") === name,
    );
    if (confirms) table.place();
    else if (event.key in ARROWS) table.steer((aim) => aim.nudge(...ARROWS[event.key]));
    else if (/^[1-4]$/.test(name)) table.choose(name - 1);
    else if (control) control.click();
    else if (name === "S") table.strike();
    else return;
    event.preventDefault();
    if (table.aim) table.board.element.focus();
  }
}
