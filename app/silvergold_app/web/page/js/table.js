// The game screen.

import { Aim } from "./aim.js";
import { get, showAlert } from "./api.js";
import { Board } from "./board.js";
import { Cards } from "./cards.js";
import { Controls } from "./controls.js";
import { showIsland, showResult } from "./dialogs.js";
import { fill, html, range } from "./dom.js";
import { header } from "./header.js";
import { button, icon } from "./icons.js";
import { agentName, number, percent, seatName, t } from "./language.js";
import { byTouch, ghostWords, headline, latestMove, moveNews, status } from "./news.js";
import { count, goalList, islandTable, moveWords, rivalPanel, seatHeading, spoken } from "./panels.js";
import { Session } from "./session.js";
import { shapeIcon } from "./symbols.js";
import { dueLesson, learn, teach } from "./tips.js";

const RESULT_DELAY_MS = 900;
// How long a forced strike is shown before it is taken. A solo game can end in dozens of them.
const STRIKE_MS = { first: 2600, again: 1300, solo: 300 };

export async function tableScreen(left, id) {
  return new Table(await get(`games/${id}`), left).elements;
}

class Table {
  aim = null;
  hints = null; // "asked" while the server thinks
  #advised = null;
  #previews = new Map();
  #strikeTimer;

  constructor(view, left) {
    this.session = new Session(view, (before) => this.#show(before), left);
    this.board = new Board(this);
    this.cards = new Cards((slot) => (slot === this.aim.slot ? this.reorient("turned") : this.choose(slot)));
    this.controls = new Controls(this, left);
    const part = (name, attributes) => html("div", { class: name, ...attributes });
    const spotlight = (event) =>
      event.pointerType === "mouse" && this.board.spotlight(event.target.closest(".goal")?.dataset.goal);
    this.parts = {
      facts: part("facts"),
      own: part("own panel", { onpointerover: spotlight, onpointerleave: spotlight }),
      rivals: part("rivals", { "data-count": view.seats.length - 1 }),
      notice: part("notice"),
      headline: part("headline"),
      status: part("status", { role: "status" }),
      hints: part("hints", { "aria-live": "polite" }),
      tip: part("tip", { "aria-live": "polite" }),
      news: part("spoken", { role: "log" }),
      cells: part("spoken"),
    };
    const { facts, own, rivals, notice, headline, status, hints, tip, news, cells } = this.parts;
    this.main = html(
      "main",
      { class: "table", "data-rivals": view.seats.length - 1 },
      own,
      html("div", { class: "stage" }, html("div", { class: "square" }, this.board.element, headline)),
      status,
      html("div", { class: "side" }, this.cards.element, this.controls.element, hints, tip),
      notice,
      rivals,
      news,
      cells,
    );
    this.elements = [header(view, facts), this.main];
    this.#show(view);
    this.session.pace();
    const standIn = view.seats.find((seat) => seat.standIn);
    if (standIn && !view.over) showAlert(t("standIn", { name: agentName(standIn) }));
  }

  get view() {
    return this.session.view;
  }

  // Whose island is the big one: the person to move, or else the last person who did, or else the first seat.
  get focus() {
    const { seats, toMove } = this.view;
    return (
      range(seats.length)
        .map((back) => (toMove - back + seats.length) % seats.length)
        .find((index) => seats[index].person) ?? 0
    );
  }

  #show(before) {
    const { view, focus, parts } = this;
    const move = latestMove(before, view);
    if (move && this.lesson) learn(this.lesson.name);
    this.aim = view.turn?.placements.length ? new Aim(view) : null;
    this.hints = this.#advised = null;
    this.#previews = new Map();
    this.main.dataset.moves = view.moves;
    this.main.dataset.state = view.over
      ? "over"
      : this.aim
        ? "aiming"
        : view.turn
          ? "strike"
          : this.session.awaitsAgent
            ? "agent"
            : "pass";
    parts.own.classList.toggle("moving", !view.over && view.toMove === focus);
    fill(
      parts.facts,
      html(
        "span",
        { class: "deck" },
        count("deck", view.deck, "count.deck"),
        html("span", { class: "label", "aria-hidden": true }, t("deck")),
      ),
      view.finisher !== null && !view.over && html("span", { class: "badge last-round" }, icon("flag"), t("lastRound")),
      view.assisted &&
        html(
          "span",
          { class: "badge assisted", title: t("result.assisted") },
          icon("undo"),
          html("span", { class: "label" }, t("assisted")),
        ),
    );
    const rivals = range(view.seats.length - 1).map((after) => (focus + after + 1) % view.seats.length);
    fill(
      parts.rivals,
      rivals.map((index) =>
        rivalPanel(view, index, { drop: move?.seat === index, enlarge: () => showIsland(this.view, index) }),
      ),
    );
    fill(parts.cells, islandTable(view, focus));
    this.board.show(view, focus, move?.seat === focus);
    if (move) this.#announce(before, move);
    this.#showNotice();
    this.#showLesson();
    this.#showHints();
    this.aimed();
    // After this task, when even a new screen is in the document.
    setTimeout(() => this.#moveFocus());
    if (view.over && move)
      setTimeout(() => this.main.isConnected && this.view.over && showResult(this.view), RESULT_DELAY_MS);
  }

  #announce(before, move) {
    const text = headline(before, this.view, move, this.focus);
    if (text)
      fill(
        this.parts.headline,
        html("p", { "aria-hidden": true, onanimationend: ({ target }) => target.remove() }, text),
      );
    this.parts.news.append(html("p", {}, moveNews(this.view, move), " ", text));
  }

  #moveFocus() {
    if (document.querySelector("dialog[open]")) return;
    const lost = document.activeElement === document.body || document.activeElement.disabled;
    (
      this.parts.notice.querySelector("button") ?? (lost && this.aim && !byTouch() ? this.board.element : null)
    )?.focus();
  }

  // A forced strike, or the handover between two people: one button, where the eyes already are.
  #showNotice() {
    const { view } = this;
    const notice = (picture, title, text, name, label, act) => [
      picture,
      html("div", {}, html("h2", {}, title), html("p", {}, text)),
      button(name, label, { class: "primary", key: "Enter", onclick: (event) => event.detail < 2 && act() }),
    ];
    const name = seatName(view.seats, view.toMove);
    const notices = {
      strike: () =>
        notice(
          shapeIcon(view.shapes[view.drawn][0], "struck"),
          t("notice.strike"),
          t("notice.strikeCost"),
          "step",
          t("notice.takeStrike"),
          () => this.strike(),
        ),
      pass: () =>
        notice(icon("person"), t("notice.pass", { name }), t("notice.passText"), "eye", t("notice.reveal"), () =>
          this.session.revealHand(),
        ),
    };
    fill(this.parts.notice, notices[this.main.dataset.state]?.());
  }

  // It waits for the button instead while there is a lesson to read.
  #countDownToStrike() {
    const { seats, toMove } = this.view;
    const counting = this.main.dataset.state === "strike" && !this.lesson;
    const again = seats[toMove].last?.cells.length === 0;
    const delay = STRIKE_MS[!again ? "first" : seats.length > 1 ? "again" : "solo"];
    clearTimeout(this.#strikeTimer);
    if (counting) this.#strikeTimer = setTimeout(() => this.strike(), delay);
    this.parts.notice.classList.toggle("counting", counting);
    this.parts.notice.style.setProperty("--delay", `${delay}ms`);
  }

  #showLesson() {
    this.lesson = dueLesson(this.view);
    this.#countDownToStrike();
    const then = (act) => () => {
      act();
      this.#showLesson();
      this.#moveFocus();
    };
    fill(
      this.parts.tip,
      this.lesson && [
        html("p", {}, t(this.lesson.key)),
        button(null, t("tip.next"), { onclick: then(() => learn(this.lesson.name)) }),
        button(null, t("tip.stop"), { class: "bare", onclick: then(() => teach(false)) }),
      ],
    );
  }

  #showHints() {
    const solo = this.view.seats.length === 1;
    const choice = (advice, rank) =>
      html(
        "button",
        { class: "advice", "aria-pressed": false, onclick: () => this.#follow(advice) },
        advice.cells.length ? shapeIcon(this.aim.poseOf(advice.slot, advice.orientation)) : icon("strike"),
        spoken(`${number(rank + 1)}. ${moveWords(advice)}.`),
        html("b", {}, solo ? number(advice.score) : percent(advice.chance)),
        solo && html("small", { title: t("hint.finish") }, percent(advice.chance)),
      );
    if (this.hints === "asked") fill(this.parts.hints, html("p", { class: "working" }, t("hint.thinking")));
    else
      fill(
        this.parts.hints,
        this.hints && [html("p", {}, t(solo ? "hint.solo" : "hint.chance")), this.hints.map(choice)],
      );
  }

  #follow(advice) {
    this.#advised = advice;
    this.parts.hints
      .querySelectorAll(".advice")
      .forEach((choice, rank) => choice.setAttribute("aria-pressed", this.hints[rank] === advice));
    if (advice.cells.length) this.aim.take(advice);
    else this.aim.position = null;
    this.aimed();
  }

  // Redraws all that follows the ghost.
  aimed() {
    const { view, aim, focus, parts } = this;
    const preview = this.#preview();
    const line = status(this.session, aim, preview);
    this.cards.show(view, focus, aim);
    this.controls.show();
    this.board.showAim(aim, { fault: preview?.objection?.cell, advised: this.#advised });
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

  // Changes the aim, if there is one.
  steer(change) {
    if (!this.aim) return;
    change(this.aim);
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

  place() {
    if (this.aim?.legal) this.session.send("move", { action: this.aim.legal.action });
    else this.board.refuse();
  }

  strike() {
    if (this.view.turn?.strike != null) this.session.send("move", { action: this.view.turn.strike });
  }

  // Asked again, it goes on to the next of the best moves.
  async hint() {
    if (!this.aim || this.hints === "asked") return;
    if (!this.hints) {
      const { aim } = this;
      this.hints = "asked";
      this.#showHints();
      const hints = await this.session.hint();
      if (this.aim !== aim) return;
      this.hints = hints ?? null;
      this.#showHints();
    }
    if (this.hints) this.#follow(this.hints[(this.hints.indexOf(this.#advised) + 1) % this.hints.length]);
  }
}
