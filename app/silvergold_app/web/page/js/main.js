// Picks the screen from the address, so that a reload comes back to the same place.

import { clearAlert, report } from "./api.js";
import { fill } from "./dom.js";
import { setLanguage } from "./language.js";
import { reviewScreen } from "./review.js";
import { startScreen } from "./start.js";
import { tableScreen } from "./table.js";

const SCREENS = { game: tableScreen, review: reviewScreen };
const screen = document.getElementById("screen");
let visit = new AbortController();

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, name, id] = location.hash.match(/^#\/(game|review)\/(\w+)$/) ?? [];
  try {
    const elements = await (SCREENS[name] ?? startScreen)(signal, id);
    if (signal.aborted) return;
    screen.className = name ?? "start";
    fill(screen, elements);
    scrollTo(0, 0);
  } catch (error) {
    report(error);
    if (!name || signal.aborted) return;
    history.replaceState(null, "", "#/");
    show();
  }
}

addEventListener("hashchange", () => {
  clearAlert();
  show();
});
addEventListener("redraw", async () => {
  await show();
  screen.querySelector(".language").focus();
});
setLanguage();
show();
