// Says each move once: its events in a banner, and all of it to a screen reader.

import { fill, html } from "./dom.js";
import { headline, moveNews, takenBack } from "./news.js";

const SHOWN_MS = 3200;
const MOST_BANNERS = 3;

export class Announcer {
  banners = html("div", { class: "headline", "aria-hidden": true, "--shown": `${SHOWN_MS}ms` });
  spoken = html("div", { class: "spoken", role: "log" });

  tell(before, view) {
    if (view.moves < before.moves) {
      fill(this.banners);
      this.#say(takenBack(view, before.log.slice(view.moves)));
    }
    for (const move of view.log.slice(before.moves)) this.#say(headline(view, move), moveNews(view, move));
  }

  #say(shown, spoken = shown) {
    this.spoken.append(html("p", {}, spoken));
    if (!shown) return;
    const banner = html("p", {}, shown);
    if (this.banners.children.length === MOST_BANNERS) this.banners.firstChild.remove();
    this.banners.append(banner);
    setTimeout(() => banner.remove(), SHOWN_MS);
  }
}
