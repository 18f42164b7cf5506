// The big island: the ghost, where the card can go, and the pointer.

import { fill, html, svg } from "./dom.js";
import { cross, outlined, proposal } from "./island.js";
import { t } from "./language.js";
import { CELL, cellName, centreOf } from "./outline.js";
import { seatIsland } from "./panels.js";
import { justChanged } from "./presses.js";

const REST_MS = 350; // a mouse that stays this long is aiming, not passing

export class Board {
  #under = svg("g");
  #over = svg("g");
  #grip = null; // from a dragging finger to the middle of the ghost
  #resting;

  // `table` has `aim` and `insight`, and hears of `aimed()`, `steer()`, `placeCard()` and `reorient()`.
  constructor(table) {
    this.table = table;
    this.element = html("div", {
      class: "board chart",
      tabindex: 0,
      role: "application",
      "aria-label": t("board.label"),
      onpointerdown: (event) => this.#press(event),
      onpointermove: (event) => this.#move(event),
      onpointerup: () => (this.#grip = null),
      onpointerleave: (event) => this.#leave(event),
      onclick: (event) => this.#click(event),
      oncontextmenu: (event) => {
        if (!table.aim) return;
        event.preventDefault();
        if (this.byMouse) table.reorient("turned", this.#point(event));
      },
    });
  }

  show(view, index, drop) {
    this.seat = view.seats[index];
    this.#grip = null;
    const { insight } = this.table;
    const layers = { under: [insight.under, this.#under], over: [insight.over, this.#over] };
    fill(this.element, seatIsland(view, index, { drop, lettered: true, ...layers }));
  }

  focus() {
    this.element.focus({ preventScroll: true });
  }

  // In cells from the board's top-left corner.
  #point({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.element.firstChild.getScreenCTM().inverse());
    return [x / CELL, y / CELL];
  }

  // A finger has no hover and hides what it touches, so it only aims: a button places.
  #press(event) {
    const { aim } = this.table;
    this.byMouse = event.pointerType === "mouse";
    if (!aim || this.byMouse) return;
    const point = this.#point(event);
    const onGhost = aim.covers(point);
    this.#grip = onGhost ? aim.middleOf(aim.ghost).map((value, axis) => value - point[axis]) : [0, 0];
    this.element.setPointerCapture(event.pointerId);
    if (!onGhost) this.table.steer(() => aim.fitAt(point));
  }

  #move(event) {
    const { aim } = this.table;
    const hovering = event.pointerType === "mouse";
    const grip = hovering ? [0, 0] : this.#grip;
    if (!aim || !grip || (hovering && aim.pinned)) return;
    const before = aim.position;
    aim.pointAt(this.#point(event).map((value, axis) => value + grip[axis]));
    if (aim.position === before) return;
    clearTimeout(this.#resting);
    if (hovering) this.#resting = setTimeout(() => aim.settle(aim.pinned), REST_MS);
    else aim.settle(false);
    this.table.aimed();
  }

  // On its way to a button, the mouse leaves the ghost where it last rested.
  #leave({ pointerType }) {
    const { aim } = this.table;
    if (!aim || pointerType !== "mouse") return;
    clearTimeout(this.#resting);
    aim.goBack();
    this.table.aimed();
  }

  // A click places the ghost only as the player sees it. Any other click aims.
  #click(event) {
    const { aim } = this.table;
    if (!aim || !this.byMouse) return;
    const point = this.#point(event);
    if (aim.legal && (!aim.pinned || aim.covers(point))) return this.table.placeCard();
    this.table.steer(() => aim.fitAt(point));
    if (aim.legal) justChanged(this.element);
    else this.refuse();
  }

  refuse() {
    this.#over.querySelector(".ghost")?.classList.add("shaken");
  }

  showAim(aim, { fault, advised }) {
    this.element.classList.toggle("aiming", Boolean(aim));
    if (!aim) return [this.#under, this.#over].forEach((layer) => fill(layer));
    const reach = (placements) => new Set(placements.flatMap((placement) => aim.cellsOf(placement)));
    const [asItLies, anyWay] = [reach(aim.fitsAsItLies), reach(aim.fits)];
    fill(
      this.#under,
      [...anyWay].map((cell) =>
        outlined([cell], asItLies.has(cell) ? "reach" : "reach turned", asItLies.has(cell) ? 4 : 7),
      ),
    );
    const cells = aim.ghost && aim.cellsOf(aim.ghost);
    const ghost = cells && proposal(this.seat, cells, aim.legal ? "ghost legal" : "ghost illegal");
    ghost?.setAttribute("data-cells", cells.map(cellName).join(" "));
    const pin = (cell) =>
      svg("circle", { class: "pin", r: 11, transform: `translate(${centreOf(cell).map((value) => value - 32)})` });
    fill(
      this.#over,
      ghost,
      fault != null && cross(fault),
      advised && [outlined(advised.cells, "advised", 0), advised.cells.map(pin)],
    );
  }

  // Fades every symbol but one goal's, or none.
  spotlight(goal) {
    for (const symbol of this.element.querySelectorAll(".symbol")) {
      symbol.classList.toggle("faded", goal !== undefined && symbol.dataset.goal !== goal);
    }
  }
}
