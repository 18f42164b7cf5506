import { report } from "./alert.js";
import { get } from "./api.js";
import { showMoves, showRules } from "./dialogs.js";
import { html } from "./dom.js";
import { button } from "./icons.js";
import { otherLanguage, setLanguage, t } from "./language.js";

function switchLanguage({ detail }) {
  setLanguage(otherLanguage());
  dispatchEvent(new CustomEvent("redraw", { detail: { byKey: detail === 0 } }));
}

// The page fetches the file itself, since a link would not tell it of a failure.
async function save({ id }) {
  try {
    const file = new Blob([JSON.stringify(await get(`games/${id}/file`))], { type: "application/json" });
    html("a", { href: URL.createObjectURL(file), download: `silvergold-${id.slice(0, 6)}.json` }).click();
  } catch (error) {
    report(error, "error.save");
  }
}

// The bar across the top. `game()` gives the game on the screen, or where there is none, `rules()` the chosen rules.
export function header({ game, rules = () => game().rules }, ...middle) {
  const tool = (name, key, attributes) => button(name, t(key), { class: "bare", title: t(key), ...attributes });
  return html(
    "header",
    { class: "bar" },
    html(
      "a",
      { class: "home", href: "#/", title: t("home"), "aria-label": t("home") },
      html("img", { src: "icon.svg", alt: "" }),
      html("span", {}, t("title")),
    ),
    html("div", { class: "middle" }, middle),
    html(
      "nav",
      {},
      game && [
        tool("moves", "moves", { "aria-keyshortcuts": "L", onclick: () => showMoves(game()) }),
        tool("save", "save", { onclick: () => save(game()) }),
      ],
      tool("rules", "rules.title", { onclick: () => showRules(rules()) }),
      button(null, t("otherLanguage"), { class: "bare language", lang: otherLanguage(), onclick: switchLanguage }),
    ),
  );
}
