// One game's talk with the server. Requests go one at a time, and one that the game has outrun is dropped.

import { clearPassing, report } from "./alert.js";
import { get, post } from "./api.js";

export class Session {
  stalled = false; // the last move failed, so none is made unasked
  #queue = Promise.resolve();

  // `changed(before)` is called whenever `view` is new. `left` is the signal that the screen has gone.
  constructor(view, changed, left) {
    Object.assign(this, { view, changed, left, path: `games/${view.id}` });
    // Another tab may have played on meanwhile.
    addEventListener("focus", () => this.#enqueue(() => this.#catchUp()), { signal: left });
  }

  get awaitsAgent() {
    return !this.view.over && !this.view.seats[this.view.toMove].person;
  }

  // `stillMeant()` is asked when the task's turn comes. By default a task is meant for the present position alone.
  #enqueue(task, stillMeant) {
    const { revision } = this.view;
    const result = this.#queue.then(() => {
      if (!this.left.aborted && (stillMeant?.() ?? revision === this.view.revision))
        return task(this.view.revision).catch((error) => this.#recover(error));
    });
    this.#queue = result.catch(reportError);
    return result;
  }

  async #recover(error) {
    if (error.kind === "stale") return this.#catchUp();
    this.stalled = true;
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
    if (this.stalled && view.revision !== before.revision) {
      this.stalled = false;
      clearPassing();
    }
    this.changed(before);
  }

  #send(verb, details, stillMeant) {
    return this.#enqueue(async (revision) => {
      this.#show(await post(`${this.path}/${verb}`, { revision, ...details }));
    }, stillMeant);
  }

  move(action) {
    return this.#send("move", { action });
  }

  takeStrikes() {
    return this.#send("strikes");
  }

  advance() {
    return this.#send("advance");
  }

  // Unlike a move, a step, an undo or a redo means the same after whatever is on its way, so each press counts.
  step() {
    return this.#send("advance", {}, () => this.awaitsAgent);
  }

  undo() {
    return this.#send("undo", {}, () => this.view.canUndo);
  }

  redo() {
    return this.#send("redo", {}, () => this.view.canRedo);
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
