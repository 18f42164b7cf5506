// The banner that says what went wrong, in the page's language.

import { fill, html } from "./dom.js";
import { iconButton } from "./icons.js";
import { isEnglish, knows, sentences, t } from "./language.js";
import { justChanged } from "./presses.js";

// For these kinds the server's own words, which are English, add something.
const WITH_CAUSE = /^(invalid|disk|not_a_game|bad_game|damaged|agent_failed|agent_unfit|unplayable)$/;
const banner = document.getElementById("alert");

export class Refusal extends Error {
  constructor({ kind, message }) {
    super(message);
    this.kind = knows(`error.${kind}`) ? kind : "invalid";
  }
}

export const alertText = () => banner.querySelector("p")?.textContent;
export const clearAlert = () => fill(banner);

let passing = null; // the text of the latest alert that goes by itself

export const clearPassing = () => alertText() === passing && clearAlert();

for (const type of ["click", "change"]) {
  addEventListener(type, ({ target }) => target.closest("#screen :is(a, button, select, .board)") && clearPassing());
}

export function showAlert(text, ...more) {
  const close = iconButton("close", t("close"), { class: "bare", onclick: clearAlert });
  justChanged(fill(banner, html("div", {}, html("p", {}, text), more), close));
}

// It stays until the player does something else. If that fails too, the error comes again.
export const showPassing = (text, ...more) => showAlert((passing = text), ...more);

export const details = (cause) =>
  html(
    "details",
    { open: isEnglish() },
    html("summary", {}, t("error.details")),
    html("p", { lang: "en", dir: "ltr" }, cause),
  );

// Shows why the server said no, after the words of `lead`. Anything else is a fault in the page, for the console.
export function report(error, lead) {
  if (!(error instanceof Refusal)) throw error;
  const text = sentences([lead && t(lead), t(`error.${error.kind}`)]);
  showPassing(text, WITH_CAUSE.test(error.kind) && details(error.message));
}
