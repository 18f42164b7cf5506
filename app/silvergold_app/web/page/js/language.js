import { remember, remembered } from "./storage.js";
import en from "./words/en.js";
import fa from "./words/fa.js";

const WORDS = { en, fa };
let language = remembered("language", navigator.language.startsWith("fa") ? "fa" : "en");
let formats;

export const isEnglish = () => language === "en";
export const otherLanguage = () => (language === "en" ? "fa" : "en");

export function setLanguage(code = language) {
  language = code;
  remember("language", code);
  const format = (options) => new Intl.NumberFormat(code, options);
  formats = {
    plain: format({ maximumFractionDigits: 1 }),
    precise: format({ maximumFractionDigits: 2 }),
    signed: format({ signDisplay: "exceptZero" }),
    percent: format({ style: "percent" }),
  };
  Object.assign(document.documentElement, { lang: code, dir: code === "fa" ? "rtl" : "ltr" });
  document.title = t("title");
}

export const number = (value) => formats.plain.format(value).replace("-", "−");
export const precise = (value) => formats.precise.format(value).replace("-", "−");
export const signed = (value) => formats.signed.format(value).replace("-", "−");
export const percent = (value) => formats.percent.format(value);
export const list = (items) => new Intl.ListFormat(language).format(items);
export const sentences = (parts) => parts.filter(Boolean).join(" ");
export const date = (seconds) =>
  new Date(seconds * 1000).toLocaleString(language, {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });

export const knows = (key) => Object.hasOwn(WORDS[language], key);

export function t(key, values = {}) {
  return WORDS[language][key].replace(/\{(\w+)\}/g, (_, name) =>
    typeof values[name] === "number" ? number(values[name]) : values[name],
  );
}

// Keeps a name in another script from reordering the sentence around it.
export const isolated = (text) => `\u2068${text}\u2069`;

export const agentName = (agent) => (agent.level ? t(`level.${agent.level}`) : isolated(agent.name));

export const goalName = (name) => (knows(`symbol.${name}`) ? t(`symbol.${name}`) : isolated(name));

export const isYou = (seats, index) =>
  seats[index].person && !seats[index].name && seats.filter((seat) => seat.person).length === 1;

export function seatName(seats, index) {
  const names = seats.map((seat, other) => {
    if (!seat.person) return seat.standIn ? t("standIn.name", { name: agentName(seat) }) : agentName(seat);
    return isYou(seats, other) ? t("you") : seat.name ? isolated(seat.name) : t("player", { number: other + 1 });
  });
  const shared = names.filter((name) => name === names[index]).length > 1;
  return shared ? t("seatName", { name: names[index], number: index + 1 }) : names[index];
}
