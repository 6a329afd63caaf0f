// What the browser remembers. Where storage is blocked or full, it lasts until the page closes.

const fallback = new Map();

export function load(key) {
  if (fallback.has(key)) return fallback.get(key);
  try {
    return JSON.parse(localStorage.getItem(`surehand.${key}`));
  } catch {
    return null;
  }
}

export function save(key, value) {
  try {
    localStorage.setItem(`surehand.${key}`, JSON.stringify(value));
  } catch {
    fallback.set(key, value);
  }
}
