import { openGame, post } from "./api.js";
import { html, range } from "./dom.js";
import { button, iconButton, seatIcon } from "./icons.js";
import { agentName, number, seatName, signed, t } from "./language.js";
import { outcome } from "./news.js";
import { noise } from "./outline.js";
import { goalList, islandTable, seatHeading, seatIsland } from "./panels.js";
import { symbolIcon } from "./symbols.js";

const COINS = 28;
const KEYS = {
  "1 2 3 4": "keys.card",
  "← ↑ ↓ →": "keys.move",
  R: "turn",
  M: "mirror",
  N: "next",
  Enter: "place",
  S: "strike",
  H: "hint",
  U: "undo",
  P: "pause",
  ".": "step",
  F: "fast",
};

function openDialog(className, title, ...content) {
  const dialog = html(
    "dialog",
    {
      class: className,
      "aria-label": title,
      onclose: () => dialog.remove(),
      onclick: ({ target }) => target === dialog && dialog.close(),
    },
    html(
      "div",
      { class: "sheet" },
      iconButton("close", t("close"), { class: "bare dismiss", onclick: () => dialog.close() }),
      html("h1", {}, title),
      content,
    ),
  );
  document.getElementById("screen").append(dialog);
  dialog.showModal();
  return dialog;
}

export function showRules(rules = { goal: "cover", hand: "reserve" }) {
  const section = (title, ...keys) =>
    html(
      "section",
      {},
      html("h2", {}, t(title)),
      keys.map((key) => html("p", {}, t(key))),
    );
  const example = (state, progress, points) =>
    html(
      "li",
      { class: state },
      html(
        "span",
        { class: "example" },
        range(3).map((at) => html("span", { class: at < progress && "covered" }, symbolIcon("star", 0))),
      ),
      html("span", {}, t(`rules.${state}`)),
      html("b", { class: "points" }, signed(points)),
    );
  openDialog(
    "rules",
    t("rules.title"),
    section("rules.aim", `tip.goal.${rules.goal}`),
    rules.goal === "cover" &&
      html(
        "ul",
        { class: "scoring" },
        example("untouched", 0, -3),
        example("started", 1, 0),
        example("complete", 3, 3),
      ),
    section("rules.turn", "rules.place", `tip.hand.${rules.hand}`, "tip.strike", "tip.complete"),
    section("rules.end", "tip.end"),
    html(
      "section",
      { class: "keys" },
      html("h2", {}, t("rules.keys")),
      html(
        "dl",
        {},
        Object.entries(KEYS).map(([keys, key]) =>
          html("div", {}, html("dt", {}, html("kbd", {}, keys)), html("dd", {}, t(key))),
        ),
      ),
    ),
  );
}

export function showIsland(view, index) {
  openDialog(
    "enlarged",
    t("island.of", { name: seatName(view.seats, index) }),
    seatHeading(view, index),
    html("div", { class: "chart" }, seatIsland(view, index, { metal: "silver", lettered: true })),
    goalList(view, view.seats[index]),
    islandTable(view, index),
  );
}

export const playAgain = (view, agent) => openGame(() => post(`games/${view.id}/rematch`, { agent }));

export function showResult(view) {
  const won = view.winners.some(
    (index) => view.seats[index].person && (view.seats.length > 1 || view.seats[index].score > 0),
  );
  const ranked = range(view.seats.length).sort((one, other) => view.seats[other].score - view.seats[one].score);
  const row = (index) =>
    html(
      "li",
      { class: view.winners.includes(index) && "winner" },
      html("h2", {}, seatIcon(view.seats[index]), html("span", {}, seatName(view.seats, index))),
      html("span", { class: "score" }, html("b", {}, number(view.seats[index].score))),
      goalList(view, view.seats[index]),
    );
  const notes = [
    t(view.deck ? "result.finished" : "result.deck"),
    view.assisted && t("result.assisted"),
    view.hints > 0 && t("result.hints", { count: view.hints }),
  ];
  const coin = (at) => html("i", { "--across": noise(at, 1), "--late": noise(at, 2) });
  openDialog(
    "result",
    outcome(view),
    html("p", { class: "note" }, notes.filter(Boolean).join(" ")),
    html("ol", {}, ranked.map(row)),
    html(
      "div",
      { class: "actions" },
      button("sail", t("again"), { class: "primary", autofocus: true, onclick: () => playAgain(view) }),
      won &&
        view.stronger &&
        button(view.stronger.level, t("result.stronger", { name: agentName(view.stronger) }), {
          onclick: () => playAgain(view, view.stronger.name),
        }),
      button("review", t("review"), { href: `#/review/${view.id}` }),
    ),
    won && html("div", { class: "coins", "aria-hidden": true }, range(COINS).map(coin)),
  );
}
