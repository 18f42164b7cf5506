// The drawn card and the hand. The four buttons last for the whole game, so that focus stays on them.

import { fill, html, range } from "./dom.js";
import { number, t } from "./language.js";
import { shapeIcon } from "./symbols.js";

const SLOTS = 4;

export class Cards {
  constructor(choose) {
    this.buttons = range(SLOTS).map((slot) =>
      html("button", { "aria-keyshortcuts": slot + 1, "data-repeats": true, onclick: () => choose(slot) }),
    );
    this.element = html("div", { class: "cards", role: "group", "aria-label": t("cards") }, this.buttons);
  }

  show(view, index, aim) {
    const hand = view.viewer === index ? view.hand : null;
    const names = [view.toMove === index ? view.drawn : null, ...(hand ?? [])];
    this.buttons.forEach((button, slot) => {
      const name = names[slot];
      const faceDown = !name && (slot === 0 ? !view.over : !hand && slot <= view.seats[index].handSize);
      const flaw =
        name &&
        view.turn &&
        (view.turn.locked[slot] ? "locked" : !view.turn.placements.some((fit) => fit.slot === slot) && "stuck");
      const source = t(slot ? "card.hand" : "card.drawn");
      const state = name ?? t(faceDown ? "card.hidden" : "card.empty");
      button.className = `card ${name ? "face" : faceDown ? "back" : "empty"} ${slot ? "" : "drawn"} ${flaw || ""}`;
      button.disabled = !aim || !name || flaw === "locked";
      button.setAttribute("aria-pressed", aim?.slot === slot);
      button.setAttribute("aria-label", [source, state, flaw && t(`card.${flaw}`)].filter(Boolean).join(", "));
      fill(
        button,
        name && [
          html("span", { class: "card-source" }, source),
          shapeIcon(aim ? aim.shapeOf(slot) : view.shapes[name][0], null, [4.5, 3.2]),
          flaw && html("span", { class: "card-flaw" }, t(`card.${flaw}`)),
          html("kbd", {}, number(slot + 1)),
        ],
      );
    });
  }
}
