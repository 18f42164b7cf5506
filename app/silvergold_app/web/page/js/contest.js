// The review's last question: what would an agent have made of the same deal?

import { report } from "./alert.js";
import { post } from "./api.js";
import { fill, html, select } from "./dom.js";
import { button } from "./icons.js";
import { island } from "./island.js";
import { agentName, isYou, number, seatName, sentences, t } from "./language.js";
import { goalList, untrainedWords } from "./panels.js";

// A list of agents, at `wanted` if that is on offer, and else at the trained model.
export function agentSelect(agents, wanted, attributes) {
  const chosen = agents.find(({ name }) => name === wanted) ?? agents.find(({ level }) => level === "hard");
  const choices = agents.map((agent) => [agent.name, agentName(agent)]);
  return select(choices, chosen.name, attributes);
}

// `place.contest` keeps the outcome.
export function contestPanel(view, index, agents, place) {
  const [own, player, yours] = [view.seats[index], seatName(view.seats, index), isYou(view.seats, index)];
  const choice = agentSelect(agents, place.contest?.agent.name, { "aria-label": t("model.which") });
  const result = html("div", { class: "model-result", "aria-live": "polite" });
  const side = (seat, name, metal) =>
    html(
      "figure",
      {},
      html("div", { class: "chart" }, island(seat, { label: t("island.of", { name }), metal })),
      html("figcaption", {}, html("span", {}, name), html("b", {}, number(seat.score))),
      goalList(view, seat),
    );
  const show = () => {
    if (!place.contest) return fill(result);
    const [name, model] = [agentName(place.contest.agent), place.contest.island];
    const key = own.score > model.score ? "model.worse" : own.score < model.score ? "model.better" : "model.same";
    const praise = yours && own.score > model.score && t("model.praise");
    const verdict = t(key, { name, count: Math.abs(own.score - model.score) });
    fill(
      result,
      html("p", {}, sentences([praise, verdict, untrainedWords(place.contest.agent)])),
      html("div", { class: "sides" }, side(own, player, "gold"), side(model, name, "silver dealt")),
    );
  };
  const play = async ({ currentTarget }) => {
    if (result.querySelector(".working")) return;
    const agent = agents.find(({ name }) => name === choice.value);
    fill(result, html("p", { class: "working" }, t("status.thinking", { name: agentName(agent) })));
    place.contest = await post(`games/${view.id}/model`, { agent: agent.name, seat: index }).catch(report);
    show();
    currentTarget.scrollIntoView({ behavior: "smooth" });
  };
  show();
  const start = button("agent", t(yours ? "model.play" : "model.playOther"), { onclick: play });
  return html(
    "section",
    { class: "panel model" },
    html("h2", {}, t("model.title")),
    html("p", { class: "note" }, t("model.about")),
    html("div", { class: "actions" }, start, choice),
    result,
  );
}
