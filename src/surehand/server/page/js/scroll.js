// The thread follows new content until the reader scrolls up.

import { $ } from "./dom.js";

const scroller = $("scroller");
let following = true;
let lastTop = 0;

const atEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 40;

function adjust() {
  if (following) scroller.scrollTop = scroller.scrollHeight;
  $("latest").hidden = following || atEnd();
}

export function followLatest() {
  following = true;
  adjust();
}

export function setUpScrolling() {
  scroller.onscroll = () => {
    following = atEnd() || (following && scroller.scrollTop >= lastTop);
    lastTop = scroller.scrollTop;
    $("latest").hidden = following;
  };
  // A card that the reader opens must not move away under the pointer.
  scroller.onclick = (event) => {
    if (event.target.closest("summary")) following = false;
  };
  $("latest").onclick = () => {
    followLatest();
    $("message").focus();
  };
  const observer = new ResizeObserver(adjust);
  observer.observe($("thread"));
  observer.observe(scroller);
}
