// What the browser remembers. Where storage is blocked or full, it lasts until the page closes.

const PREFIX = "surehand.";
const fallback = new Map();

export function load(key) {
  if (fallback.has(key)) return fallback.get(key);
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

/** Saving null forgets. */
export function save(key, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
    fallback.delete(key);
  } catch {
    fallback.set(key, value);
  }
}

export function savedKeys() {
  try {
    const ours = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return [...ours.map((key) => key.slice(PREFIX.length)), ...fallback.keys()];
  } catch {
    return [...fallback.keys()];
  }
}
