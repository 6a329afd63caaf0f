import { $, fill, icon } from "./dom.js";
import { translate } from "./i18n.js";
import { save } from "./saved.js";

const SYMBOLS = { system: "monitor", light: "sun", dark: "moon" };
const NEXT = { system: "dark", dark: "light", light: "system" };

function apply(theme) {
  document.documentElement.dataset.theme = theme;
  $("theme").dataset.label = `theme.${theme}`;
  $("theme").onclick = () => {
    save("theme", NEXT[theme]);
    apply(NEXT[theme]);
  };
  translate(fill($("theme"), icon(SYMBOLS[theme])));
}

export const setUpTheme = () => apply(document.documentElement.dataset.theme);
