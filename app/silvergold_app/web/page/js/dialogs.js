import { openGame, post } from "./api.js";
import { html, range } from "./dom.js";
import { button, iconButton, seatIcon } from "./icons.js";
import { agentName, number, seatName, sentences, signed, t } from "./language.js";
import { ending, moveNews, outcome } from "./news.js";
import { noise } from "./outline.js";
import { goalList, islandTable, seatHeading, seatIsland } from "./panels.js";
import { justChanged } from "./presses.js";
import { symbolIcon } from "./symbols.js";

const COINS = 28;
const RESULT_SEEN_MS = 1000;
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
  Y: "redo",
  C: "notice.reveal",
  L: "moves",
  P: "pause",
  ".": "step",
  F: "fast",
  V: "insight",
};

const screen = document.getElementById("screen");

export const isDialogOpen = () => document.querySelector("dialog[open]") !== null;

// The "dialogs" event follows a dialog's coming and going. One that goes with its screen has no event of its own.
new MutationObserver(() => dispatchEvent(new Event("dialogs"))).observe(screen, { childList: true });

// The title takes the focus, so that a late Enter presses nothing.
function openDialog(className, title, ...content) {
  const dialog = html(
    "dialog",
    {
      class: className,
      "aria-label": title,
      onclose: () => dialog.remove(),
      // The result opens unasked, so a press beside it may have been meant for the table.
      onclick: ({ target }) => target === dialog && className !== "result" && dialog.close(),
    },
    html(
      "div",
      { class: "sheet" },
      iconButton("close", t("close"), { class: "bare dismiss", onclick: () => dialog.close() }),
      html("h1", { tabindex: -1, autofocus: true }, title),
      content,
    ),
  );
  screen.append(dialog);
  dialog.showModal();
  return dialog;
}

export function showRules(rules) {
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
    html("p", { class: "note" }, t("rules.preset", { name: t(`preset.${rules.name}`) })),
    section("rules.aim", `tip.goal.${rules.goal}`),
    rules.goal === "cover" &&
      html(
        "ul",
        { class: "scoring" },
        example("untouched", 0, -3),
        example("started", 1, 0),
        example("complete", 3, 3),
      ),
    section("rules.turn", "rules.place", "rules.land", `rules.strike.${rules.hand}`),
    section("rules.hand", `tip.hand.${rules.hand}`, "tip.complete"),
    section("rules.end", "tip.end", "rules.tie"),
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

export function showMoves(view) {
  const moves = view.log.map((move) => html("li", {}, moveNews(view, move)));
  const dialog = openDialog(
    "moves",
    t("moves"),
    moves.length ? html("ol", { tabindex: 0, "aria-label": t("moves") }, moves) : html("p", {}, t("rival.waiting")),
    view.over && html("p", {}, ending(view), " ", html("b", {}, outcome(view))),
  );
  dialog.querySelector("li:last-child")?.scrollIntoView({ block: "nearest" });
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
    ending(view),
    view.assisted && t("result.assisted"),
    view.hints > 0 && t("result.hints", { count: view.hints }),
  ];
  const coin = (at) => html("i", { "--across": noise(at, 1), "--late": noise(at, 2) });
  const dialog = openDialog(
    "result",
    outcome(view),
    html("p", { class: "note" }, sentences(notes)),
    html("ol", {}, ranked.map(row)),
    html(
      "div",
      { class: "actions" },
      button("sail", t("again"), { class: "primary", onclick: () => playAgain(view) }),
      won &&
        view.stronger &&
        button(view.stronger.level, t("result.stronger", { name: agentName(view.stronger) }), {
          onclick: () => playAgain(view, view.stronger.name),
        }),
      button("review", t("review"), { href: `#/review/${view.id}` }),
    ),
    won && html("div", { class: "coins", "aria-hidden": true }, range(COINS).map(coin)),
  );
  justChanged(dialog, RESULT_SEEN_MS);
}
