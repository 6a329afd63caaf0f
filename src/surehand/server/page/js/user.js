// Whose page this is. Nothing of one user is left for the next, in this tab or another.

import { load, save, savedKeys } from "./saved.js";

const IMPERSONAL = /^(language|theme|panel\..*)$/;
let shown = null; // the name of the user whose things the page shows

const remembered = () => load("user") ?? "";

function remember(user) {
  if (user === remembered()) return;
  for (const key of savedKeys()) {
    if (key !== "user" && !IMPERSONAL.test(key)) save(key, null);
  }
  save("user", user);
}

/** Load an empty page. The promise never settles, so that nothing more is sent from this one. */
function startAfresh() {
  location.replace(location.pathname);
  return new Promise(() => {});
}

/** The server has said who the user is. */
export async function belongTo(user) {
  remember(user);
  shown ??= user;
  if (shown !== user) await startAfresh();
}

function checkUser() {
  if (shown !== null && shown !== remembered()) startAfresh();
}

addEventListener("storage", checkUser); // tabs share the token's cookie
addEventListener("pageshow", checkUser); // the Back button can bring an old page back to life
