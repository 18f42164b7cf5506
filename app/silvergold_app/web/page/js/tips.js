// A first game's lessons. Each is given once, on the turn when it matters.

import { fill, html } from "./dom.js";
import { button } from "./icons.js";
import { sentences, t } from "./language.js";
import { byTouch } from "./news.js";
import { justChanged } from "./presses.js";
import { remember, remembered } from "./storage.js";

const FEW_CARDS = 10;

const placing = (seat) => [byTouch() ? "tip.place.touch" : "tip.place.mouse", !seat.placed.length && "tip.first"];

// In order of urgency: when each is due, and its words.
const LESSONS = {
  last: (view) => view.turn.last && view.turn.placements.length && "tip.last",
  goal: (view) => `tip.goal.${view.rules.goal}`,
  touch: (view, seat) => seat.placed.length >= 1 && view.turn.placements.length && "tip.touch",
  place: (view, seat) => view.turn.placements.length && placing(seat),
  strike: (view) => view.turn.strike !== null && "tip.strike",
  score: (_, seat) => seat.placed.length >= 1 && seat.score < 0 && "tip.score",
  complete: (_, seat) => seat.last?.completed.length && "tip.complete",
  hand: (view, seat) => seat.placed.length >= 2 && `tip.hand.${view.rules.hand}`,
  plan: (_, seat) => seat.placed.length >= 4 && "tip.plan",
  end: (view) => (view.deck <= FEW_CARDS || view.finisher !== null) && "tip.end",
};

const lessonsLeft = () => remembered("lessons", Object.keys(LESSONS)).filter((name) => name in LESSONS);

export const isTeaching = () => lessonsLeft().length > 0;
export const teach = (wanted) => remember("lessons", wanted ? Object.keys(LESSONS) : []);

function dueLesson(view) {
  const left = view.turn ? lessonsLeft() : [];
  const lessons = left.map((name) => ({
    name,
    keys: [LESSONS[name](view, view.seats[view.toMove])].flat().filter(Boolean),
  }));
  return lessons.find((lesson) => lesson.keys.length) ?? null;
}

export class Lessons {
  element = html("div", { class: "tip", "aria-live": "polite" });
  current = null;

  // `dismissed()` is called when the player has put a lesson away.
  constructor(dismissed) {
    this.dismissed = dismissed;
  }

  learn() {
    if (this.current)
      remember(
        "lessons",
        lessonsLeft().filter((name) => name !== this.current.name),
      );
  }

  // A move shows that its lesson was understood, and a whole game that all were.
  moveOn(view) {
    this.learn();
    if (view.over && view.seats.some((seat) => seat.person)) teach(false);
  }

  show(view) {
    const then = (act) => () => {
      act();
      this.show(view);
      this.dismissed();
    };
    this.current = dueLesson(view);
    const lesson = this.current && [
      html("p", {}, sentences(this.current.keys.map((key) => t(key)))),
      button(null, t("tip.next"), { onclick: then(() => this.learn()) }),
      button(null, t("tip.stop"), { class: "bare", onclick: then(() => teach(false)) }),
    ];
    justChanged(fill(this.element, lesson));
  }
}
