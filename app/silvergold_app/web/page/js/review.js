// The review of a finished game. Moves are judged one by one, and the chart grows as they come.

import { get, openGame, post, report } from "./api.js";
import { chart } from "./chart.js";
import { playAgain } from "./dialogs.js";
import { fill, html, select } from "./dom.js";
import { header } from "./header.js";
import { button } from "./icons.js";
import { island, proposal } from "./island.js";
import { agentName, number, percent, seatName, t } from "./language.js";
import { outcome } from "./news.js";
import { goalList, moveWords } from "./panels.js";

// By game, revision and move, so that coming back to a review costs nothing.
const judged = new Map();

const isCostly = (verdict) => verdict.chanceLost > 0 || verdict.pointsLost > 0;

export async function reviewScreen(left, id) {
  const [view, options] = await Promise.all([get(`games/${id}/review`), get("options")]);
  const body = html("div", { class: "findings" });
  let visit;
  const show = (reviewed) => {
    visit?.abort();
    visit = new AbortController();
    fill(
      body,
      new Review(view, reviewed, AbortSignal.any([left, visit.signal])).elements,
      modelPanel(view, reviewed.seat, options.agents),
    );
  };
  show(view.reviewed[0]);
  const seats = view.reviewed.map(({ seat }, index) => [index, seatName(view.seats, seat)]);
  const scores = view.seats.map((seat, index) =>
    html("span", {}, seatName(view.seats, index), " ", html("b", {}, number(seat.score))),
  );
  const top = html(
    "div",
    { class: "summary" },
    html(
      "div",
      {},
      html("h1", {}, outcome(view)),
      html("p", { class: "names" }, scores, view.assisted && html("span", {}, t("assisted"))),
    ),
    html(
      "div",
      { class: "actions" },
      seats.length > 1 &&
        select(seats, 0, {
          "aria-label": t("review.seat"),
          onchange: ({ target }) => show(view.reviewed[target.value]),
        }),
      button("map", t("review.back"), { href: `#/game/${id}` }),
      button("sail", t("again"), { class: "primary", onclick: () => playAgain(view) }),
    ),
  );
  return [header(view), html("main", {}, top, body)];
}

class Review {
  chosen = null;

  constructor(view, { seat, moves }, left) {
    Object.assign(this, { view, seat, moves, solo: view.seats.length === 1, verdicts: [] });
    this.voyage = html("div");
    this.note = html("p", { class: "note", role: "status" });
    this.detail = html("div", { class: "detail" });
    this.costliest = html("section", { class: "costliest" });
    this.elements = [
      html(
        "section",
        { class: "panel" },
        html("h2", {}, t(this.solo ? "review.solo" : "review.chance")),
        this.voyage,
        this.note,
        this.detail,
      ),
      this.costliest,
    ];
    this.#judge(left).catch(report);
  }

  measure = (advice) => (this.solo ? advice.score : advice.chance);
  format = (value) => (this.solo ? number(value) : percent(value));

  get worst() {
    const byLoss = (one, other) => other.chanceLost - one.chanceLost || other.pointsLost - one.pointsLost;
    return this.verdicts.filter(isCostly).sort(byLoss).slice(0, this.view.costliest);
  }

  async #judge(left) {
    const { id, revision } = this.view;
    for (const index of this.moves) {
      this.#draw();
      const key = `${id}/${revision}/${index}`;
      if (!judged.has(key)) judged.set(key, await get(`games/${id}/review/${index}`));
      if (left.aborted) return;
      this.verdicts.push(judged.get(key));
    }
    this.#draw();
    const cards = this.worst.map((verdict, rank) => this.#comparison(verdict, rank + 1));
    fill(
      this.costliest,
      html("h2", {}, t("review.costliest")),
      cards.length ? html("div", {}, cards) : html("p", { class: "panel" }, t("review.flawless")),
    );
  }

  #draw() {
    const { view, verdicts, moves, worst } = this;
    const focused = this.voyage.querySelector(":focus")?.dataset.turn;
    const points = moves.map((_, turn) => {
      if (!verdicts[turn]) return null;
      const [value, best] = [verdicts[turn].played, verdicts[turn].best].map(this.measure);
      const label = `${t("review.turn", { number: turn + 1 })}: ${this.format(value)}`;
      return { value, best, label, rank: worst.indexOf(verdicts[turn]) + 1 || null };
    });
    const share = view.winners.includes(this.seat) ? 1 / view.winners.length : 0;
    const end = this.solo ? view.seats[0].score : share;
    const values = [end, ...points.filter(Boolean).flatMap((point) => [point.value, point.best])];
    const [low, high] = [Math.floor(Math.min(...values) / 10) * 10, Math.floor(Math.max(...values) / 10) * 10 + 10];
    const ticks = this.solo ? [low, (low + high) / 2, high] : [0, 0.25, 0.5, 0.75, 1];
    fill(
      this.voyage,
      chart({ points, end, ticks, format: this.format, chosen: this.chosen, choose: (turn) => this.#choose(turn) }),
    );
    this.voyage.querySelector(`[data-turn="${focused}"]`)?.focus();
    const done = verdicts.length === moves.length;
    this.note.classList.toggle("working", !done);
    fill(this.note, done ? t("review.about") : t("review.working"));
  }

  #choose(turn) {
    this.chosen = turn === this.chosen ? null : turn;
    fill(this.detail, this.chosen !== null && this.#comparison(this.verdicts[turn]));
    this.#draw();
  }

  #comparison(verdict, rank) {
    const { before, played, best, index } = verdict;
    const costly = isCostly(verdict);
    const inPoints = this.solo || (costly && !verdict.chanceLost);
    // Rounded first, so that the loss is the difference of the two figures shown.
    const worth = (advice) => (inPoints ? Math.round(advice.score) : Math.round(advice.chance * 100) / 100);
    const format = inPoints ? (count) => t("review.points", { count }) : percent;
    const side = (advice, title, className) =>
      html(
        "figure",
        {},
        html(
          "div",
          { class: "chart" },
          island(before, {
            label: moveWords(advice),
            metal: "silver",
            over: proposal(before, advice.cells, className || "sound"),
          }),
          !advice.cells.length && html("span", { class: "stamp" }, t("rival.strike")),
        ),
        html("figcaption", {}, html("span", {}, t(title)), html("b", {}, format(worth(advice)))),
      );
    const again = () => openGame(() => post(`games/${this.view.id}/review/${index}/again`));
    const loss = t("review.loss", { cost: format(worth(best) - worth(played)) });
    return html(
      "article",
      { class: ["comparison", rank && "panel"] },
      html(
        "h3",
        {},
        rank && html("i", { class: "rank" }, number(rank)),
        t("review.turn", { number: this.verdicts.indexOf(verdict) + 1 }),
        html("small", {}, costly ? loss : t(verdict.forced ? "review.forced" : "review.good")),
      ),
      html(
        "div",
        { class: "sides" },
        side(played, "review.played", costly && "mistaken"),
        costly && side(best, "review.better"),
      ),
      button("undo", t("review.again"), { onclick: again }),
    );
  }
}

function modelPanel(view, index, agents) {
  const own = view.seats[index];
  const player = seatName(view.seats, index);
  const choice = select(
    agents.map((agent) => [agent.name, agentName(agent)]),
    agents.find((agent) => agent.level === "hard").name,
    {
      "aria-label": t("model.which"),
    },
  );
  const result = html("div", { class: "model-result", "aria-live": "polite" });
  const side = (seat, name, metal) =>
    html(
      "figure",
      {},
      html("div", { class: "chart" }, island(seat, { label: t("island.of", { name }), metal })),
      html("figcaption", {}, html("span", {}, name), html("b", {}, number(seat.score))),
      goalList(view, seat),
    );
  const play = async ({ currentTarget }) => {
    if (result.querySelector(".working")) return;
    const name = agentName(agents.find((agent) => agent.name === choice.value));
    fill(result, html("p", { class: "working" }, t("status.thinking", { name })));
    const model = (await post(`games/${view.id}/model`, { agent: choice.value, seat: index }).catch(report))?.[index];
    if (!model) return fill(result);
    const key = own.score > model.score ? "model.worse" : own.score < model.score ? "model.better" : "model.same";
    fill(
      result,
      html("p", {}, t(key, { name, count: Math.abs(own.score - model.score) })),
      html("div", { class: "sides" }, side(own, player, "gold"), side(model, name, "silver dealt")),
    );
    currentTarget.scrollIntoView({ behavior: "smooth" });
  };
  return html(
    "section",
    { class: "panel model" },
    html("h2", {}, t("model.title")),
    html("p", { class: "note" }, t("model.about")),
    html("div", { class: "actions" }, button("agent", t("model.play"), { onclick: play }), choice),
    result,
  );
}
