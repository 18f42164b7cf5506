// Picks the screen from the address, so that a reload comes back to the same place.

import { clearAlert, report } from "./alert.js";
import { fill } from "./dom.js";
import { setLanguage } from "./language.js";
import "./presses.js";
import { reviewScreen } from "./review.js";
import { startScreen } from "./start.js";
import { bookmark } from "./storage.js";
import { tableScreen } from "./table.js";

const SCREENS = { game: tableScreen, review: reviewScreen };
const screen = document.getElementById("screen");
const place = bookmark("page", { scrolled: 0 });
let visit = new AbortController();

async function show(scrolled = 0) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [, name, id] = location.hash.match(/^#\/(game|review)\/(\w+)$/) ?? [];
  try {
    const elements = await (SCREENS[name] ?? startScreen)(signal, id);
    if (signal.aborted) return;
    screen.className = name ?? "start";
    fill(screen, elements);
    scrollTo(0, scrolled);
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
addEventListener("redraw", async ({ detail }) => {
  clearAlert();
  await show(scrollY);
  if (detail.byKey) screen.querySelector(".language").focus({ preventScroll: true });
});
// A scroll is reported a frame late, and a reload may come first.
for (const type of ["scroll", "beforeunload"]) addEventListener(type, () => (place.scrolled = scrollY));
setLanguage();
show(place.scrolled);
