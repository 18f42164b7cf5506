// What the browser keeps. One that forbids storage, or has no room, remembers only until the page is left.

const unstored = new Map();

export function remembered(key, fallback, storage = "localStorage") {
  if (unstored.has(key)) return unstored.get(key);
  try {
    return JSON.parse(window[storage].getItem(key)) ?? fallback;
  } catch {
    return fallback;
  }
}

// Says whether it will outlast the page.
export function remember(key, value, storage = "localStorage") {
  try {
    window[storage].setItem(key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
  return !unstored.has(key);
}

const bookmarks = new Map();

// Where the player is on a screen: an object that outlasts a change of language, and a reload of this tab.
export function bookmark(key, defaults) {
  if (!bookmarks.has(key)) bookmarks.set(key, { ...defaults, ...remembered(key, {}, "sessionStorage") });
  return bookmarks.get(key);
}

addEventListener("pagehide", () => bookmarks.forEach((value, key) => remember(key, value, "sessionStorage")));
