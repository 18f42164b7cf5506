// The review of a finished game. Moves are judged one by one, and the chart grows as they come.

import { report } from "./alert.js";
import { get } from "./api.js";
import { Chart } from "./chart.js";
import { comparison, isCostly, islandFigure } from "./comparison.js";
import { agentSelect, contestPanel } from "./contest.js";
import { playAgain } from "./dialogs.js";
import { fill, html, select } from "./dom.js";
import { header } from "./header.js";
import { button } from "./icons.js";
import { Insight } from "./insight.js";
import { number, percent, seatName, sentences, t } from "./language.js";
import { outcome } from "./news.js";
import { isAssisted, scoreLine, untrainedWords } from "./panels.js";
import { justChanged } from "./presses.js";
import { bookmark } from "./storage.js";

export async function reviewScreen(left, id) {
  const [view, { agents }] = await Promise.all([get(`games/${id}/review`), get("options")]);
  const key = `review/${id}/${view.revision}`;
  const place = bookmark(key, { whose: 0 });
  const body = html("div", { class: "findings" });
  let visit;
  const show = (whose) => {
    visit?.abort();
    visit = new AbortController();
    const { seat, moves } = view.reviewed[(place.whose = whose)];
    const own = bookmark(`${key}/${seat}`, { verdicts: [], turn: null, insight: false, agent: null, contest: null });
    const review = new Review({ view, seat, moves, agents, place: own }, AbortSignal.any([left, visit.signal]));
    fill(body, review.elements, contestPanel(view, seat, agents, own));
  };
  show(place.whose);
  const seats = view.reviewed.map(({ seat }, index) => [index, seatName(view.seats, seat)]);
  const top = html(
    "div",
    { class: "summary" },
    html("div", {}, html("h1", {}, outcome(view)), scoreLine(view, isAssisted(view) && t("assisted"))),
    html(
      "div",
      { class: "actions" },
      seats.length > 1 &&
        select(seats, place.whose, { "aria-label": t("review.seat"), onchange: ({ target }) => show(target.value) }),
      button("map", t("review.back"), { href: `#/game/${id}` }),
      button("sail", t("again"), { class: "primary", onclick: () => playAgain(view) }),
    ),
  );
  return [header({ game: () => view }), html("main", {}, top, body)];
}

// One seat's moves. `place` keeps the verdicts, so that coming back costs nothing.
class Review {
  insight = new Insight();
  note = html("p", { class: "note", role: "status" });
  detail = html("div", { class: "detail" });
  costliest = html("section", { class: "costliest" });

  constructor({ view, seat, moves, agents, place }, left) {
    Object.assign(this, { view, seat, moves, place, solo: view.seats.length === 1, verdicts: place.verdicts });
    this.chart = new Chart(moves.length, (turn) => this.#change({ turn: turn === place.turn ? null : turn }));
    this.switch = button("insight", t("insight.switch"), {
      onclick: () => this.#change({ insight: !place.insight, turn: place.turn ?? 0 }),
    });
    this.agent = agentSelect(agents, place.agent ?? (!view.seats[seat].person && view.seats[seat].name), {
      "aria-label": t("insight.which"),
      onchange: ({ target }) => this.#change({ agent: target.value, insight: true, turn: place.turn ?? 0 }),
    });
    const title = html("h2", {}, t(this.solo ? "review.solo" : "review.chance"));
    const tools = html("div", { class: "actions" }, this.switch, this.agent);
    this.elements = [
      html("section", { class: "panel" }, title, this.chart.element, this.note, tools, this.detail),
      this.costliest,
    ];
    this.#change({});
    this.#judge(left).catch(report);
  }

  measure = (advice) => (this.solo ? advice.score : advice.chance);
  format = (value) => (this.solo ? number(value) : percent(value));

  get worst() {
    const byLoss = (one, other) => other.chanceLost - one.chanceLost || other.pointsLost - one.pointsLost;
    return this.verdicts.filter(isCostly).sort(byLoss).slice(0, this.view.costliest);
  }

  async #judge(left) {
    const { view, verdicts } = this;
    for (const index of this.moves.slice(verdicts.length)) {
      const verdict = await get(`games/${view.id}/review/${index}`);
      if (left.aborted) return;
      verdicts.push(verdict);
      if (this.place.turn === verdicts.length - 1) this.#showTurn();
      this.#draw();
    }
    const cards = this.worst.map((verdict, rank) => comparison(view, verdict, rank + 1));
    fill(
      this.costliest,
      html("h2", {}, t("review.costliest")),
      cards.length ? html("div", {}, cards) : html("p", { class: "panel" }, t("review.flawless")),
    );
    justChanged(this.costliest);
  }

  #change(changes) {
    Object.assign(this.place, changes);
    this.switch.setAttribute("aria-pressed", this.place.insight);
    this.#showTurn();
    this.#draw();
  }

  #draw() {
    const { view, verdicts, moves, worst } = this;
    const points = verdicts.map((verdict) => {
      const [value, best] = [verdict.played, verdict.best].map(this.measure);
      const label = `${t("review.turn", { number: verdict.turn })}: ${this.format(value)}`;
      return { value, best, label, turn: verdict.turn, rank: worst.indexOf(verdict) + 1 || null };
    });
    const share = view.winners.includes(this.seat) ? 1 / view.winners.length : 0;
    const end = this.solo ? view.seats[0].score : share;
    const values = [end, ...points.flatMap((point) => [point.value, point.best])];
    const [low, high] = [Math.floor(Math.min(...values) / 10) * 10, Math.floor(Math.max(...values) / 10) * 10 + 10];
    const ticks = this.solo ? [low, (low + high) / 2, high] : [0, 0.25, 0.5, 0.75, 1];
    const done = verdicts.length === moves.length;
    const exactFrom = verdicts.findLastIndex((verdict) => !verdict.exact) + 1;
    this.chart.show({ points, end, ticks, exactFrom, format: this.format, chosen: this.place.turn });
    const about = [
      exactFrom > 0 && t("review.about"),
      exactFrom > 0 && untrainedWords(view.analyst),
      exactFrom < verdicts.length && t("review.exact", { number: verdicts[exactFrom].turn }),
      view.log.filter((move) => move.seat === this.seat).length > moves.length && t("review.skipped"),
      t("review.choose"),
    ];
    this.note.classList.toggle("working", !done);
    fill(this.note, done ? sentences(about) : t("review.working"));
  }

  #showTurn() {
    const { view, insight, place } = this;
    const verdict = this.verdicts[place.turn];
    insight.clear();
    fill(this.detail, verdict && comparison(view, verdict));
    if (!verdict || !place.insight) return;
    const drawing = { label: t("insight.island"), under: insight.under, over: insight.over };
    this.detail.append(html("div", { class: "thoughts" }, islandFigure(verdict.before, drawing), insight.element));
    insight.show(view, verdict.index, this.agent.value);
  }
}
