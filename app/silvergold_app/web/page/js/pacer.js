// All that the table does unasked: an agent's move, a forced strike, the result. It waits while a dialog is open.

import { isDialogOpen, showResult } from "./dialogs.js";

const AGENT_MS = { normal: 750, fast: 100, explained: 2500, played: 1500 };
// How long a forced strike is shown before it is taken. A solo game can end in dozens of them.
const STRIKE_MS = { first: 2600, again: 1300, solo: 300 };
const RESULT_MS = { quiet: 900, afterNews: 2400 };

export class Pacer {
  resultDue = false;
  #timer;

  constructor(table, left) {
    Object.assign(this, { table, left });
    addEventListener("dialogs", () => this.restart(), { signal: left });
    left.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  // What comes next, and after how long.
  #next() {
    const { view, state, session, place, lessons, insight, explained } = this.table;
    const last = view.seats[view.toMove].last;
    if (state === "over" && this.resultDue) {
      return [() => this.showResult(), RESULT_MS[last?.completed.length ? "afterNews" : "quiet"]];
    }
    // On a shared screen it waits for a press: its owner may be only now coming, and would find another's turn.
    if (state === "strike" && !view.forcedStrikes && !lessons.current && !session.stalled) {
      const again = last?.cells.length === 0;
      return [() => this.table.strike(), STRIKE_MS[!again ? "first" : view.seats.length > 1 ? "again" : "solo"]];
    }
    if (state === "agent" && !place.paused && !insight.loading) {
      if (explained) return [() => this.table.step(), AGENT_MS[place.fast ? "fast" : "played"]];
      return [() => session.advance(), AGENT_MS[place.fast ? "fast" : place.insight ? "explained" : "normal"]];
    }
    return [];
  }

  restart() {
    clearTimeout(this.#timer);
    const [act, delay] = isDialogOpen() || this.left.aborted ? [] : this.#next();
    if (act) this.#timer = setTimeout(act, delay);
    this.table.notice.countDown(this.table.state === "strike" && delay);
  }

  showResult() {
    this.resultDue = false;
    showResult(this.table.view);
  }
}
