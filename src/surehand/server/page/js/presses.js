// One gesture does one thing. The second half of a double click must not press what the first half brought up.

const ACTING = ".button, .solid, .actions button";
const HOLD = 500; // milliseconds

/** For a moment these buttons do nothing. Unlike a double click, a double tap or key press is not marked as one. */
export function holdOff(...buttons) {
  for (const button of buttons) {
    button.ariaDisabled = "true";
    setTimeout(() => (button.ariaDisabled = null), HOLD);
  }
}

function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}

export function setUpPresses() {
  const onClick = (event) => {
    const button = event.target.closest(ACTING);
    if (button && (event.detail > 1 || button.ariaDisabled)) ignore(event);
  };
  const onKey = (event) => {
    if (event.repeat && event.key === "Enter" && !event.shiftKey) ignore(event);
  };
  document.addEventListener("click", onClick, { capture: true });
  document.addEventListener("keydown", onKey, { capture: true });
}
