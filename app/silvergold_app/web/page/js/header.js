import { showRules } from "./dialogs.js";
import { html } from "./dom.js";
import { button } from "./icons.js";
import { otherLanguage, setLanguage, t } from "./language.js";

function switchLanguage() {
  setLanguage(otherLanguage());
  dispatchEvent(new Event("redraw"));
}

// The bar across the top. `view` is the game on the screen, if there is one.
export function header(view, ...middle) {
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
      view &&
        button("save", t("save"), {
          class: "bare",
          title: t("save"),
          href: `api/games/${view.id}/file`,
          download: true,
        }),
      button("rules", t("rules.title"), {
        class: "bare",
        title: t("rules.title"),
        onclick: () => showRules(view?.rules),
      }),
      button(null, t("otherLanguage"), { class: "bare language", lang: otherLanguage(), onclick: switchLanguage }),
    ),
  );
}
