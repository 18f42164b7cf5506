// One game's talk with the server. Requests go one at a time, and one that the game has outrun is dropped.

import { get, post, report } from "./api.js";

const AGENT_PAUSE_MS = { normal: 750, fast: 100 };

export class Session {
  paused = false;
  fast = false;
  #queue = Promise.resolve();
  #timer;

  // `changed(before)` is called whenever `view` is new. `left` is the signal that the screen has gone.
  constructor(view, changed, left) {
    Object.assign(this, { view, changed, left, path: `games/${view.id}` });
    left.addEventListener("abort", () => clearTimeout(this.#timer));
    // Another tab may have played on meanwhile.
    addEventListener("focus", () => this.#enqueue(() => this.#catchUp()), { signal: left });
  }

  get awaitsAgent() {
    return !this.view.over && !this.view.seats[this.view.toMove].person;
  }

  #enqueue(task) {
    const { revision } = this.view;
    const result = this.#queue.then(() => {
      if (!this.left.aborted && revision === this.view.revision)
        return task(revision).catch((error) => this.#recover(error));
    });
    this.#queue = result.catch(reportError);
    return result;
  }

  async #recover(error) {
    if (error.kind === "stale") return this.#catchUp();
    this.paused ||= this.awaitsAgent;
    this.#show(this.view);
    report(error);
  }

  async #catchUp() {
    const view = await get(this.path);
    if (view.revision !== this.view.revision) this.#show(view);
  }

  #show(view) {
    if (this.left.aborted) return;
    const before = this.view;
    this.view = view;
    this.changed(before);
    this.pace();
  }

  // Lets the next agent move, after a pause in which the last move can be seen.
  pace(settings) {
    Object.assign(this, settings);
    clearTimeout(this.#timer);
    if (this.paused || !this.awaitsAgent) return;
    this.#timer = setTimeout(() => this.send("advance"), AGENT_PAUSE_MS[this.fast ? "fast" : "normal"]);
  }

  // `verb` is "move", "advance" or "undo".
  send(verb, details) {
    clearTimeout(this.#timer);
    return this.#enqueue(async (revision) => this.#show(await post(`${this.path}/${verb}`, { revision, ...details })));
  }

  // Unlike a move, it still means the same if an agent's reply is on its way.
  undo() {
    clearTimeout(this.#timer);
    this.#queue.then(() => (this.view.canUndo ? this.send("undo") : this.pace()));
  }

  revealHand() {
    return this.#enqueue(async () => this.#show(await get(this.path, { seat: this.view.toMove })));
  }

  hint() {
    return this.#enqueue((revision) => post(`${this.path}/hint`, { revision }));
  }

  // What a placement would do, or why it is illegal; nothing if it is no longer `wanted()` when its turn comes.
  preview(placement, wanted) {
    return this.#enqueue(async (revision) => wanted() && get(`${this.path}/preview`, { revision, ...placement }));
  }
}
