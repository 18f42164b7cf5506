// What the browser keeps. One that forbids storage, or has no room, simply forgets.

export function remembered(key, fallback, storage = "localStorage") {
  try {
    return JSON.parse(window[storage].getItem(key)) ?? fallback;
  } catch {
    return fallback;
  }
}

export function remember(key, value, storage = "localStorage") {
  try {
    window[storage].setItem(key, JSON.stringify(value));
  } catch {
    // See above.
  }
}

const bookmarks = new Map();

// Where the player is on a screen: an object that outlasts a change of language, and a reload of this tab.
export function bookmark(key, defaults) {
  if (!bookmarks.has(key)) bookmarks.set(key, { ...defaults, ...remembered(key, {}, "sessionStorage") });
  return bookmarks.get(key);
}

addEventListener("pagehide", () => bookmarks.forEach((value, key) => remember(key, value, "sessionStorage")));
