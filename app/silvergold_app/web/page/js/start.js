// The start screen: who plays, by which rules, and the games kept so far.

import { report } from "./alert.js";
import { get, openGame, post, upload } from "./api.js";
import { fill, html, range, select } from "./dom.js";
import { header } from "./header.js";
import { button, iconButton, seatIcon } from "./icons.js";
import { island, proposal } from "./island.js";
import { keptGames, recordTable } from "./kept.js";
import { agentName, number, seatName, t } from "./language.js";
import { justChanged } from "./presses.js";
import { bookmark } from "./storage.js";
import { isTeaching, teach } from "./tips.js";

const RUNS_SHOWN = 3; // as rivals to choose from; a seat's list has them all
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

// What the form holds outlives the screen, so that a game in between keeps it too.
let draft;

export async function startScreen() {
  const options = await get("options");
  // A server that was started with other options, or has lost a run, begins a fresh form.
  const { seats, chosenRules, agents } = options;
  const key = `start/${JSON.stringify([seats, chosenRules, options.rules.length])}`;
  draft = bookmark(key, { seats, rules: chosenRules, first: null, seed: "" });
  if (draft.seats.some(({ agent }) => agent && !agents.some(({ name }) => name === agent))) {
    Object.assign(draft, { seats, first: null });
  }
  const [form, results, games] = [new Form(options), html("div"), html("div")];
  const kept = html("section", { class: "kept" }, results, games);
  const listGames = async () => {
    fill(games, keptGames(await get("games")));
    const record = await get("record");
    form.showRecord(record);
    fill(results, recordTable(record));
    justChanged(kept);
  };
  listGames().catch(report);
  const cover = html(
    "div",
    { class: "cover" },
    html("div", { class: "chart" }, island(COVER, { over: proposal(COVER, [19, 27, 28, 35], "ghost legal") })),
    html("div", {}, html("h1", {}, t("title")), html("p", {}, t("start.pitch"))),
  );
  return [header({ rules: () => form.rules }), html("main", {}, cover, form.element, kept)];
}

class Form {
  constructor(options) {
    this.options = options;
    this.records = new Map(options.agents.map((agent) => [agent.name, html("small", { class: "record" })]));
    const older = options.agents.filter((agent) => agent.run).slice(RUNS_SHOWN);
    const rivals = options.agents.filter((agent) => !older.includes(agent)).map((agent) => this.#level(agent));
    this.levels = html("div", { class: "levels" }, rivals);
    this.seats = html("div", { class: "seats" });
    this.first = html("span");
    this.about = html("p", { class: "about" });
    const field = (label, control) => html("label", {}, html("span", {}, label), control);
    const rules = options.rules.map(({ name }) => [name, t(`preset.${name}`)]);
    const lessons = html("input", { type: "checkbox", checked: isTeaching(), onchange: () => teach(lessons.checked) });
    const file = html("input", {
      type: "file",
      accept: ".json,application/json",
      hidden: true,
      onchange: () => load(file),
    });
    const submit = (event) => {
      event.preventDefault();
      teach(lessons.checked);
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

  get rules() {
    return this.options.rules.find(({ name }) => name === draft.rules);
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
      html("small", {}, t(`level.${agent.level ?? (agent.run ? "run" : "own")}.about`)),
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
    const leave = () => {
      // Whoever was to begin still does, unless it is they who leave.
      const begins = draft.first ?? this.rules.first;
      const first = begins === "random" || begins < index ? draft.first : begins > index ? begins - 1 : 0;
      this.#change({ seats: seats.toSpliced(index, 1), first }, ".add-seat");
    };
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
    if ((draft.first ?? this.rules.first) >= seats.length) draft.first = 0;
    const onchange = ({ target }) => (draft.first = target.value);
    fill(this.first, select(choices, draft.first ?? this.rules.first, { onchange }));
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

  // A run has a row for each of its versions, and its line here sums them.
  showRecord(record) {
    for (const [name, line] of this.records) {
      const rows = record.filter(({ opponents }) => opponents.length === 1 && opponents[0].name === name);
      const [won, tied, lost] = ["won", "tied", "lost"].map((key) => rows.reduce((sum, row) => sum + row[key], 0));
      fill(line, won + tied + lost > 0 && t("start.record", { won, played: won + tied + lost }));
    }
  }
}

function load(input) {
  const [file] = input.files;
  if (file) openGame(() => upload("games/file", file)).then(() => (input.value = ""));
}
