// A first game's lessons. Each is given once, on the turn when it matters.

import { remember, remembered } from "./dom.js";
import { byTouch } from "./news.js";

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
export const learn = (lesson) =>
  remember(
    "lessons",
    remembered("lessons", []).filter((name) => name !== lesson),
  );

export function dueLesson(view) {
  if (!view.turn) return null;
  const lessons = remembered("lessons", []).map((name) => ({
    name,
    key: LESSONS[name]?.(view, view.seats[view.toMove]),
  }));
  return lessons.find((lesson) => lesson.key) ?? null;
}
