// The start screen's list of kept games, and the record against the agents.

import { details, report } from "./alert.js";
import { get, post, remove } from "./api.js";
import { fill, html } from "./dom.js";
import { button, icon, iconButton } from "./icons.js";
import { agentName, date, isolated, list, number, t } from "./language.js";
import { isAssisted, scoreLine } from "./panels.js";
import { justChanged } from "./presses.js";

const ENDINGS = ["won", "tied", "lost", "assisted"];
const DIGEST_SHOWN = 6;

function opponentWords(opponents) {
  const names = opponents.map((agent) =>
    agent.digest ? isolated(`${agent.name} (${agent.digest.slice(0, DIGEST_SHOWN)})`) : agentName(agent),
  );
  const counted = (name, count) => (count > 1 ? t("record.several", { name, count }) : name);
  return list([...new Set(names)].map((name) => counted(name, names.filter((other) => other === name).length)));
}

export function recordTable(record) {
  const row = (counts) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, opponentWords(counts.opponents)),
      ENDINGS.map((ending) => html("td", {}, number(counts[ending]))),
    );
  const headings = ["against", ...ENDINGS].map((name) => html("th", { scope: "col" }, t(`record.${name}`)));
  return (
    record.length > 0 && [
      html("h2", {}, t("record.title")),
      html("table", { class: "panel" }, html("tr", {}, headings), record.map(row)),
    ]
  );
}

function gameLink(game) {
  const about = [
    game.over ? t("start.over") : t("start.move", { number: game.moves + 1 }),
    t(`preset.${game.rules.name}`),
    isAssisted(game) && t("assisted"),
    date(game.changed),
  ];
  return html(
    "a",
    { class: "entry", href: `#/game/${game.id}` },
    icon(game.over ? "flag" : "resume"),
    scoreLine(game),
    html("small", {}, about.filter(Boolean).join(" – ")),
  );
}

const damage = ({ cause, changed }) =>
  html(
    "div",
    { class: "entry damaged" },
    icon("strike"),
    html("span", {}, t("error.damaged"), " ", html("small", {}, date(changed))),
    details(cause),
  );

// A deleted game keeps its row, so that no other game's bin slides under the pointer.
function row(game) {
  const entry = game.seats ? gameLink(game) : damage(game);
  const item = html("li");
  const setDeleted = (deleted) => {
    item.classList.toggle("deleted", deleted);
    entry.inert = bin.disabled = deleted;
    undo.hidden = !deleted;
    (deleted ? undo.lastChild : bin).focus();
    justChanged(item);
  };
  let busy = false;
  const act = (request, deleted) => async () => {
    if (busy) return;
    busy = true;
    await request().then(() => setDeleted(deleted), report);
    busy = false;
  };
  const bin = iconButton("remove", t("start.delete"), {
    class: "bare",
    onclick: act(() => remove(`games/${game.id}`), true),
  });
  const undo = html(
    "div",
    { class: "undo", hidden: true },
    html("span", {}, t("start.deleted")),
    button("undo", t("start.restore"), { onclick: act(() => post(`games/${game.id}/restore`), false) }),
  );
  return fill(item, entry, undo, bin);
}

// The list grows by a page at a time, so that it is as quick with thousands of games.
export function keptGames(first) {
  const [rows, more] = [html("ul"), html("div", { class: "older" })];
  const append = ({ games, older, next }) => {
    const items = games.map((game) => justChanged(row(game)));
    rows.append(...items);
    const onclick = async ({ currentTarget }) => {
      currentTarget.disabled = true;
      await get("games", { before: next }).then((page) => append(page)?.querySelector("a, button").focus(), report);
      currentTarget.disabled = false;
    };
    fill(more, next && button(null, t("start.older", { count: older }), { onclick }));
    return items[0];
  };
  return append(first) && [html("h2", {}, t("start.kept")), rows, more];
}
