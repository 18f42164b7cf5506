import { fill, html } from "./dom.js";
import { iconButton } from "./icons.js";
import { isolated, knows, t } from "./language.js";

const RETRY_MS = 1000;
const PATIENCE_MS = 4000;
const banner = document.getElementById("alert");

export class Refusal extends Error {
  constructor({ kind, message }) {
    super(message);
    this.kind = kind;
  }
}

export const clearAlert = () => fill(banner);

export function showAlert(text) {
  fill(banner, html("span", {}, text), iconButton("close", t("close"), { class: "bare", onclick: clearAlert }));
}

// Shows why the server said no. Anything else is a fault in the page, and belongs in the console.
export function report(error, lead = "error.invalid") {
  if (!(error instanceof Refusal)) throw error;
  const key = error.kind !== "invalid" && knows(`error.${error.kind}`) ? `error.${error.kind}` : lead;
  showAlert(t(key, { cause: isolated(error.message) }));
}

// Explains a long wait, which on a first run is the engine being compiled.
async function patiently(answer) {
  const apology = setTimeout(() => banner.hasChildNodes() || showAlert(t("preparing")), PATIENCE_MS);
  await answer;
  clearTimeout(apology);
  if (banner.firstChild?.textContent === t("preparing")) clearAlert();
  return answer;
}

// Waits for a stopped server to come back. A repeated move is harmless, since it names the revision it was made at.
async function request(path, options) {
  for (let waited = false; ; waited = true) {
    const response = await patiently(fetch(`api/${path}`, options).catch(() => null));
    if (response) {
      if (waited) clearAlert();
      const data = await response.json().catch(() => ({ kind: "invalid", message: response.statusText }));
      if (!response.ok) throw new Refusal(data);
      return data;
    }
    if (!waited) showAlert(t("error.offline"));
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

export const get = (path, query) => request(query ? `${path}?${new URLSearchParams(query)}` : path);
export const post = (path, body = {}) => request(path, { method: "POST", body: JSON.stringify(body) });
export const upload = async (path, file) => request(path, { method: "POST", body: await file.arrayBuffer() });
export const remove = (path) => request(path, { method: "DELETE" });

let opening = false;

// Goes to the game that a request makes. A double click makes one game.
export async function openGame(makeGame, lead) {
  if (opening) return;
  opening = true;
  document.body.classList.add("busy");
  try {
    location.hash = `#/game/${(await makeGame()).id}`;
  } catch (error) {
    report(error, lead);
  } finally {
    opening = false;
    document.body.classList.remove("busy");
  }
}
