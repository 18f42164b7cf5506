// The game screen.

import { Aim } from "./aim.js";
import { showPassing } from "./alert.js";
import { Announcer } from "./announcer.js";
import { get } from "./api.js";
import { Board } from "./board.js";
import { Cards } from "./cards.js";
import { Controls } from "./controls.js";
import { isDialogOpen, showIsland } from "./dialogs.js";
import { fill, html, range } from "./dom.js";
import { header } from "./header.js";
import { Hints } from "./hints.js";
import { icon } from "./icons.js";
import { Insight } from "./insight.js";
import { agentName, sentences, t } from "./language.js";
import { byTouch, ghostWords, status } from "./news.js";
import { Notice } from "./notice.js";
import { Pacer } from "./pacer.js";
import { RivalPanel, facts, goalList, islandTable, seatHeading, spoken, untrainedWords } from "./panels.js";
import { justChanged } from "./presses.js";
import { Session } from "./session.js";
import { bookmark } from "./storage.js";
import { Lessons } from "./tips.js";

export async function tableScreen(left, id) {
  return new Table(await get(`games/${id}`), left).elements;
}

class Table {
  aim = null;
  explained = null; // a move that has been made, while the thoughts that led to it stay on the screen
  #previews = new Map();

  constructor(view, left) {
    this.place = bookmark(`game/${view.id}`, { paused: false, fast: false, insight: false, hints: null, warned: [] });
    this.session = new Session(view, (before) => this.#moveOn(before), left);
    this.insight = new Insight();
    this.board = new Board(this);
    this.cards = new Cards((slot) => (slot === this.aim.slot ? this.reorient("turned") : this.choose(slot)));
    this.controls = new Controls(this, left);
    this.hints = new Hints(this);
    this.lessons = new Lessons(() => this.#carryOn());
    this.notice = new Notice();
    this.announcer = new Announcer();
    this.pacer = new Pacer(this, left);
    this.rivals = range(view.seats.length - 1).map(() => new RivalPanel((index) => showIsland(this.view, index)));
    const part = (name, attributes, ...children) => html("div", { class: name, ...attributes }, children);
    const elementsOf = (...parts) => parts.map(({ element }) => element);
    const spotlight = (event) =>
      event.pointerType === "mouse" && this.board.spotlight(event.target.closest(".goal")?.dataset.goal);
    this.parts = {
      facts: part("facts"),
      own: part("own panel", { onpointerover: spotlight, onpointerleave: spotlight }),
      status: part("status", { role: "status" }),
      cells: part("spoken"),
    };
    const aside = part("aside", {}, elementsOf(this.hints, this.lessons));
    this.main = html(
      "main",
      { class: "table", "data-rivals": this.rivals.length },
      html("h1", { class: "spoken" }, t("title")),
      this.parts.own,
      part("stage", {}, part("square", {}, this.board.element)),
      this.parts.status,
      part("side", {}, elementsOf(this.cards, this.notice, this.insight, this.controls), aside),
      part("rivals", { "data-count": this.rivals.length }, elementsOf(...this.rivals)),
      this.announcer.banners,
      this.announcer.spoken,
      this.parts.cells,
    );
    this.elements = [header({ game: () => this.view }, this.parts.facts), this.main];
    this.#show();
  }

  get view() {
    return this.session.view;
  }

  get state() {
    const { view, session } = this;
    if (view.over) return "over";
    if (view.turn) return view.turn.placements.length ? "aiming" : "strike";
    if (session.awaitsAgent) return session.stalled ? "stalled" : "agent";
    return "pass";
  }

  // Whose island is the big one: the person to move, or else the last person who did. In a game of agents it is
  // the first seat's, or the mover's while its thoughts are shown.
  get focus() {
    const { seats, toMove } = this.view;
    if (this.explained) return this.explained.seat;
    const latest = range(seats.length).map((back) => (toMove - back + seats.length) % seats.length);
    return latest.find((index) => seats[index].person) ?? (this.place.insight ? toMove : 0);
  }

  #moveOn(before) {
    const { view } = this;
    const moved = view.moves > before.moves;
    if (moved) this.lessons.moveOn(view);
    this.explained = moved && this.insight.index === view.moves - 1 ? view.log.at(-1) : null;
    this.pacer.resultDue = view.over && (moved || this.pacer.resultDue);
    this.announcer.tell(before, view);
    this.#show(moved ? view.log.at(-1).seat : null);
    // A press on these is a whole move, and it would now be another turn's.
    for (const control of [this.board.element, this.controls.buttons.strike]) if (control) justChanged(control);
  }

  // `mover` is the seat whose last shape has just been placed.
  #show(mover = null) {
    const { view, focus, parts, state } = this;
    this.aim = state === "aiming" ? new Aim(view) : null;
    this.#previews = new Map();
    Object.assign(this.main.dataset, { moves: view.moves, state });
    parts.own.classList.toggle("moving", !view.over && view.toMove === focus);
    this.showFacts();
    this.rivals.forEach((panel, after) => panel.show(view, (focus + after + 1) % view.seats.length, mover));
    fill(parts.cells, islandTable(view, focus));
    this.board.show(view, focus, mover === focus);
    this.notice.show(this);
    this.lessons.show(view);
    this.#showInsight();
    this.hints.show();
    this.aimed();
    this.#warn();
    this.#carryOn();
  }

  #showInsight() {
    const { view, insight, explained } = this;
    if (explained) insight.showPlayed(view, explained);
    else if (this.place.insight && this.state === "agent")
      insight.show(view, view.moves).then(() => this.pacer.restart());
    else insight.clear();
  }

  // Says once of each agent that it is missing, or out of its depth.
  #warn() {
    const { view, place } = this;
    const warning = (seat) => (seat.standIn ? t("standIn", { name: agentName(seat) }) : untrainedWords(seat));
    const fresh = [...new Set(view.seats.map(warning))].filter((text) => text && !place.warned.includes(text));
    if (view.over || !fresh.length) return;
    place.warned.push(...fresh);
    showPassing(sentences(fresh));
  }

  // A watched game's next step. With thoughts shown, a move and the next mover's thoughts are a step each.
  step() {
    if (!this.explained) return this.place.insight ? this.session.advance() : this.session.step();
    this.explained = null;
    this.#show();
  }

  showFacts() {
    fill(this.parts.facts, facts(this.view));
  }

  #carryOn() {
    this.pacer.restart();
    // After this task, when even a new screen is in the document.
    setTimeout(() => {
      const lost = document.activeElement === document.body || document.activeElement.disabled;
      if (lost && !byTouch() && !isDialogOpen()) this.board.focus();
    });
  }

  pace(settings) {
    Object.assign(this.place, settings);
    this.aimed();
    this.#carryOn();
  }

  toggleInsight() {
    this.place.insight = !this.place.insight;
    this.explained = null;
    this.#show();
  }

  // Redraws all that follows the ghost.
  aimed() {
    const { view, aim, focus, parts } = this;
    const preview = this.#preview();
    const line = status(this, preview);
    this.cards.show(view, focus, aim);
    this.controls.show();
    this.hints.markChosen();
    this.board.showAim(aim, { fault: preview?.objection?.cell, advised: this.hints.marked });
    if (line === null) return;
    fill(parts.own, seatHeading(view, focus), goalList(view, view.seats[focus], preview?.move?.gains));
    parts.status.className = `status ${preview?.objection ? "objection" : preview ? "fitting" : ""}`;
    fill(
      parts.status,
      preview && [icon(preview.move ? "place" : "strike"), spoken(ghostWords(view, aim))],
      html("span", {}, line),
    );
  }

  // The server's word on the ghost, if it has come. If not, it is asked for.
  #preview() {
    const [previews, current] = [this.#previews, () => JSON.stringify(this.aim?.ghost)];
    const key = current();
    if (!this.aim?.ghost) return null;
    if (!previews.has(key)) {
      previews.set(key, null);
      this.session
        .preview(this.aim.ghost, () => current() === key)
        .then((preview) => {
          if (!preview) return previews.delete(key);
          previews.set(key, preview);
          if (current() === key) this.aimed();
        });
    }
    return previews.get(key);
  }

  // Changes the aim on purpose, if there is one. A `pinned` ghost does not follow the mouse.
  steer(change, { pinned = false } = {}) {
    if (!this.aim) return;
    change(this.aim);
    this.aim.settle(pinned);
    this.aimed();
  }

  choose(slot) {
    this.steer((aim) => this.view.turn.locked[slot] || aim.choose(slot));
  }

  reorient(way, point) {
    this.steer((aim) => {
      aim.reorient(way);
      if (point) aim.pointAt(point);
    });
  }

  placeCard() {
    this.session.move(this.aim.legal.action);
  }

  strike() {
    this.session.move(this.view.turn.strike);
  }
}
