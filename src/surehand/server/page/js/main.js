import { api, upload } from "./api.js";
import { ask, catchUp, focusComposer, openConversation, stop } from "./chat.js";
import { setUpComposer } from "./composer.js";
import { $, icon } from "./dom.js";
import { attempt } from "./feedback.js";
import { refreshHistory, setUpSearch } from "./history.js";
import { switchLanguage, translatePage } from "./i18n.js";
import { closeDrawers, setUpPanels } from "./panels.js";
import { setUpPresses } from "./presses.js";
import { setUpScrolling } from "./scroll.js";
import { setUpSettings } from "./settings.js";
import { setUpTheme } from "./theme.js";
import { belongTo } from "./user.js";

function newChat() {
  closeDrawers();
  location.hash = "";
  focusComposer();
}

async function signOut() {
  await api("DELETE", "session");
  await belongTo("");
}

async function connect() {
  const config = await api("GET", "config");
  await belongTo(config.user);
  setUpSettings(config);
  setUpSearch();
  setUpComposer({ ask, stop: () => attempt(stop), upload: (file) => upload(file, config.limits.upload_bytes) });
  $("sign-out").hidden = !config.user;
  onhashchange = () => attempt(openConversation);
  onfocus = catchUp;
  await Promise.all([attempt(openConversation), attempt(refreshHistory)]);
}

for (const node of document.querySelectorAll("[data-icon]")) node.prepend(icon(node.dataset.icon));
translatePage();
setUpTheme();
setUpPanels();
setUpPresses();
setUpScrolling();
$("skip").onclick = () => $("message").focus();
$("language").onclick = switchLanguage;
$("new").onclick = $("new-small").onclick = newChat;
$("sign-out").onclick = () => attempt(signOut);
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || !event.shiftKey || event.code !== "KeyO") return;
  event.preventDefault();
  newChat();
});
attempt(connect);
