// The start screen's list of kept games, and the record against the agents.

import { details, report } from "./alert.js";
import { post, remove } from "./api.js";
import { fill, html } from "./dom.js";
import { button, icon, iconButton } from "./icons.js";
import { agentName, date, list, number, t } from "./language.js";
import { isAssisted, scoreLine } from "./panels.js";
import { justChanged } from "./presses.js";

const ENDINGS = ["won", "tied", "lost", "assisted"];

export function recordTable(record) {
  const row = (counts) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, list(counts.opponents.map(agentName))),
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

export function keptGames(games) {
  const latestFirst = games.toSorted((one, other) => other.changed - one.changed);
  return games.length > 0 && [html("h2", {}, t("start.kept")), html("ul", {}, latestFirst.map(row))];
}
