// What lies over the cards when they are of no use: a forced strike, a handover, an agent's failure, the game's end.
// "Show my cards" has a place and a key of its own, so that no press meant for the last turn can show a hand.

import { playAgain } from "./dialogs.js";
import { fill, html } from "./dom.js";
import { button, icon } from "./icons.js";
import { seatName, t } from "./language.js";
import { strikesInARow } from "./news.js";
import { justChanged } from "./presses.js";
import { shapeIcon } from "./symbols.js";

const message = (picture, title, text) =>
  html("div", { class: "message" }, picture, html("div", {}, html("h2", {}, title), html("p", {}, text)));

const primary = (name, label, key, onclick) => button(name, t(label), { class: "primary", key, onclick });

const NOTICES = {
  strike: (table, { shapes, drawn, seats, forcedStrikes: run }, name) => [
    message(
      shapeIcon(shapes[drawn][0], "struck"),
      t(run ? "notice.strikeOf" : "notice.strike", { name }),
      run?.length > 1 ? strikesInARow(seats, run) : t("notice.strikeCost"),
    ),
    primary("step", "notice.takeStrike", "Enter", () => (run ? table.session.takeStrikes() : table.strike())),
  ],
  pass: (table, _, name) => [
    primary("eye", "notice.reveal", "C", () => table.session.revealHand()),
    message(icon("person"), t("notice.pass", { name }), t("notice.passText")),
  ],
  stalled: (table, _, name) => [
    message(icon("agent"), t("notice.stalled", { name }), t("notice.stalledText")),
    primary("turn", "notice.retry", null, () => table.session.advance()),
  ],
  over: (table, view) => [
    primary("sail", "again", null, () => playAgain(view)),
    button("review", t("review"), { href: `#/review/${view.id}` }),
    button("flag", t("result"), { onclick: () => table.pacer.showResult() }),
  ],
};

export class Notice {
  element = html("div", { class: "notice" });

  show(table) {
    const { view, state } = table;
    justChanged(fill(this.element, NOTICES[state]?.(table, view, seatName(view.seats, view.toMove))));
  }

  countDown(delay) {
    this.element.classList.toggle("counting", Boolean(delay));
    this.element.style.setProperty("--delay", `${delay || 0}ms`);
  }
}
