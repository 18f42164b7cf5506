// The start screen: who plays, by which rules, and the games kept so far.

import { get, openGame, post, remove, report, upload } from "./api.js";
import { fill, html, range, select } from "./dom.js";
import { header } from "./header.js";
import { button, icon, iconButton, seatIcon } from "./icons.js";
import { island, proposal } from "./island.js";
import { agentName, date, number, seatName, t } from "./language.js";
import { isTaught, teach } from "./tips.js";

const COVER = {
  island: ["~~fhg~~~", "~aegdhc~", "fhbaeg.f", "gdchfbhg", "~efgcdeh", "hbdhafg~", "~gefhc~~", "~~cdb~~~"],
  goals: ["star", "triangle", "square", "circle", "diamond", "moon", "heart", "crown"].map((name) => ({ name })),
  placed: [
    [16, 17, 24, 25],
    [2, 3, 9, 10],
    [18, 26, 33, 34],
    [40, 41, 42, 49],
  ],
};

// What the form holds outlives the screen, so that a change of language or a game in between keeps it.
let draft;

export async function startScreen(left) {
  const options = await get("options");
  draft ??= { seats: options.seats, rules: options.chosenRules, first: null, seed: "" };
  const [form, kept] = [new Form(options), html("section", { class: "kept" })];
  const listGames = async () => {
    const games = await get("games");
    if (left.aborted) return;
    form.showRecord(games);
    fill(kept, keptGames(games, listGames));
  };
  listGames().catch(report);
  const cover = html(
    "div",
    { class: "cover" },
    html("div", { class: "chart" }, island(COVER, { over: proposal(COVER, [19, 27, 28, 35], "ghost legal") })),
    html("div", {}, html("h1", {}, t("title")), html("p", {}, t("start.pitch"))),
  );
  return [header(null), html("main", {}, cover, form.element, kept)];
}

class Form {
  constructor(options) {
    this.options = options;
    this.records = new Map(options.agents.map((agent) => [agent.name, html("small", { class: "record" })]));
    this.levels = html(
      "div",
      { class: "levels" },
      options.agents.map((agent) => this.#level(agent)),
    );
    this.seats = html("div", { class: "seats" });
    this.first = html("span");
    this.about = html("p", { class: "about" });
    const field = (label, control) => html("label", {}, html("span", {}, label), control);
    const rules = options.rules.map(({ name }) => [name, t(`preset.${name}`)]);
    const lessons = html("input", { type: "checkbox", checked: !isTaught() });
    const file = html("input", {
      type: "file",
      accept: ".json,application/json",
      hidden: true,
      onchange: () => load(file),
    });
    const submit = (event) => {
      event.preventDefault();
      if (lessons.checked || !isTaught()) teach(lessons.checked);
      openGame(() => post("games", draft));
    };
    this.element = html(
      "form",
      { class: "panel", onsubmit: submit },
      html("fieldset", {}, html("legend", {}, t("start.opponent")), this.levels),
      html("fieldset", {}, html("legend", {}, t("start.seats")), this.seats),
      html(
        "div",
        { class: "fields" },
        field(
          t("start.rules"),
          select(rules, draft.rules, { onchange: ({ target }) => this.#change({ rules: target.value }) }),
        ),
        field(t("start.first"), this.first),
        field(
          t("start.seed"),
          html("input", {
            inputmode: "numeric",
            value: draft.seed,
            placeholder: t(options.seeded ? "start.seeded" : "start.anySeed"),
            oninput: ({ target }) => (draft.seed = target.value.trim()),
          }),
        ),
      ),
      this.about,
      html("label", { class: "lessons" }, lessons, t("start.teach")),
      html(
        "div",
        { class: "actions" },
        button("sail", t("start.play"), { class: "primary", type: "submit" }),
        button("load", t("load"), { onclick: () => file.click() }),
        file,
      ),
    );
    this.#change({});
  }

  #level(agent) {
    const choose = () => {
      const seats = draft.seats.map((seat) => (seat.agent ? { agent: agent.name } : seat));
      // A table of people alone gets the agent in a new seat, or in the last one if it is full.
      const alone = !seats.some((seat) => seat.agent);
      this.#change({ seats: alone ? [...seats.slice(0, this.options.mostSeats - 1), { agent: agent.name }] : seats });
    };
    return html(
      "label",
      { class: ["level", !agent.level && "own-agent"] },
      html("input", { type: "radio", name: "level", value: agent.name, onchange: choose }),
      seatIcon(agent),
      html("b", {}, agentName(agent)),
      html("small", {}, t(`level.${agent.level ?? "own"}.about`)),
      this.records.get(agent.name),
    );
  }

  #seat(seat, index) {
    const { seats } = draft;
    const label = t("start.seat", { number: index + 1 });
    const choices = [["", t("start.person")], ...this.options.agents.map((agent) => [agent.name, agentName(agent)])];
    const sit = ({ target }) =>
      this.#change({ seats: seats.with(index, { agent: target.value || null }) }, `#seat-${index}`);
    const name = html("input", {
      value: seat.name,
      maxlength: 20,
      placeholder: t("start.name"),
      "aria-label": `${label}: ${t("start.name")}`,
      oninput: ({ target }) => {
        seat.name = target.value.trim();
        this.#showFirst();
      },
    });
    const leave = () => this.#change({ seats: seats.toSpliced(index, 1), first: null }, ".add-seat");
    return html(
      "div",
      { class: "seat" },
      html("span", { class: "seat-number", "aria-hidden": true }, number(index + 1)),
      select(choices, seat.agent ?? "", { id: `seat-${index}`, "aria-label": label, onchange: sit }),
      !seat.agent && name,
      seats.length > 1 &&
        iconButton("close", t("start.removeSeat", { number: index + 1 }), { class: "bare", onclick: leave }),
    );
  }

  #showFirst() {
    const seats = draft.seats.map(
      ({ agent, name }) => this.options.agents.find((one) => one.name === agent) ?? { person: true, name },
    );
    const choices = [
      ...range(seats.length).map((index) => [index, seatName(seats, index)]),
      ["random", t("start.random")],
    ];
    const first = draft.first ?? this.options.rules.find(({ name }) => name === draft.rules).first;
    fill(this.first, select(choices, first, { onchange: ({ target }) => (draft.first = target.value) }));
  }

  #change(changes, focus) {
    const { seats, rules } = Object.assign(draft, changes);
    const agents = new Set(seats.map((seat) => seat.agent).filter(Boolean));
    for (const radio of this.levels.querySelectorAll("input"))
      radio.checked = agents.size === 1 && agents.has(radio.value);
    const another = { agent: [...agents].at(-1) ?? null };
    const add = () => this.#change({ seats: [...seats, another] }, `#seat-${seats.length}`);
    fill(
      this.seats,
      seats.map((seat, index) => this.#seat(seat, index)),
      seats.length < this.options.mostSeats &&
        button("add", t("start.addSeat"), { class: "add-seat bare", onclick: add }),
    );
    fill(this.about, t(`preset.${rules}.about`));
    this.#showFirst();
    if (focus) this.element.querySelector(focus).focus();
  }

  // Counts only the games that one person played to the end without undoing a move.
  showRecord(games) {
    for (const [name, record] of this.records) {
      const played = games.filter(({ over, assisted, seats }) => {
        const others = seats.filter((seat) => !seat.person);
        return (
          over &&
          !assisted &&
          others.length > 0 &&
          others.length === seats.length - 1 &&
          others.every((seat) => seat.name === name)
        );
      });
      const won = played.filter(({ seats, winners }) => winners.some((index) => seats[index].person));
      fill(record, played.length > 0 && t("start.record", { won: won.length, played: played.length }));
    }
  }
}

function load(input) {
  const [file] = input.files;
  if (file) openGame(() => upload("games/file", file), "error.file").then(() => (input.value = ""));
}

function keptGames(games, changed) {
  const row = (game) => {
    const names = game.seats.map((seat, index) =>
      html("span", {}, seatName(game.seats, index), " ", html("b", {}, number(seat.score))),
    );
    const state = game.over ? t("start.over") : t("start.move", { number: game.moves + 1 });
    const discard = () =>
      (game.over || confirm(t("start.confirm"))) && remove(`games/${game.id}`).then(changed, report);
    return html(
      "li",
      {},
      html(
        "a",
        { href: `#/game/${game.id}` },
        icon(game.over ? "flag" : "resume"),
        html("span", { class: "names" }, names),
        html("small", {}, `${state} – ${date(game.changed)}`),
      ),
      iconButton("remove", t("start.delete"), { class: "bare", onclick: discard }),
    );
  };
  return games.length > 0 && [html("h2", {}, t("start.kept")), html("ul", {}, games.map(row))];
}
