// A first game's lessons. Each is given once, on the turn when it matters.

import { fill, html } from "./dom.js";
import { button } from "./icons.js";
import { t } from "./language.js";
import { byTouch } from "./news.js";
import { justChanged } from "./presses.js";
import { remember, remembered } from "./storage.js";

const FEW_CARDS = 10;

// In order of urgency: when each is due, and its words.
const LESSONS = {
  goal: (view) => `tip.goal.${view.rules.goal}`,
  place: (view) => view.turn.placements.length && (byTouch() ? "tip.place.touch" : "tip.place.mouse"),
  strike: (view) => view.turn.strike !== null && "tip.strike",
  touch: (_, seat) => seat.placed.length >= 1 && "tip.touch",
  score: (_, seat) => seat.placed.length >= 1 && seat.score < 0 && "tip.score",
  complete: (_, seat) => seat.last?.completed.length && "tip.complete",
  hand: (view, seat) => seat.placed.length >= 2 && `tip.hand.${view.rules.hand}`,
  plan: (_, seat) => seat.placed.length >= 4 && "tip.plan",
  end: (view) => (view.deck <= FEW_CARDS || view.finisher !== null) && "tip.end",
};

export const isTaught = () => remembered("lessons", null) !== null;
export const teach = (wanted) => remember("lessons", wanted ? Object.keys(LESSONS) : []);
const learn = (lesson) =>
  remember(
    "lessons",
    remembered("lessons", []).filter((name) => name !== lesson),
  );

function dueLesson(view) {
  if (!view.turn) return null;
  const lessons = remembered("lessons", []).map((name) => ({
    name,
    key: LESSONS[name]?.(view, view.seats[view.toMove]),
  }));
  return lessons.find((lesson) => lesson.key) ?? null;
}

export class Lessons {
  element = html("div", { class: "tip", "aria-live": "polite" });
  current = null;

  // `dismissed()` is called when the player has put a lesson away.
  constructor(dismissed) {
    this.dismissed = dismissed;
  }

  learn() {
    if (this.current) learn(this.current.name);
  }

  show(view) {
    const then = (act) => () => {
      act();
      this.show(view);
      this.dismissed();
    };
    this.current = dueLesson(view);
    const lesson = this.current && [
      html("p", {}, t(this.current.key)),
      button(null, t("tip.next"), { onclick: then(() => this.learn()) }),
      button(null, t("tip.stop"), { class: "bare", onclick: then(() => teach(false)) }),
    ];
    justChanged(fill(this.element, lesson));
  }
}
