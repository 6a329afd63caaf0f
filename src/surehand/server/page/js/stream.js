// Follow a run's events, across lost connections.

import { api } from "./api.js";
import { Failure } from "./failure.js";
import { showBanner } from "./feedback.js";
import { parse } from "./json.js";

const LONGEST_WAIT = 8000;

/** Pass on each event after position `after`, up to `closed`. Returns a function that stops following. */
export function follow(id, after, onEvent) {
  let source, timer, banner, stopped = false, failures = 0;

  function open() {
    source = new EventSource(`api/runs/${id}/events${after < 0 ? "" : `?after=${after}`}`);
    source.onopen = () => banner?.remove();
    source.onerror = lost;
    source.onmessage = ({ data }) => {
      const event = parse(data);
      failures = 0;
      after = event.position ?? after;
      if (event.type === "closed") stop();
      onEvent(event);
    };
  }

  function lost() {
    source.close();
    if (stopped) return;
    if (!banner?.isConnected) banner = showBanner(new Failure("reconnecting"), reconnect, "reconnect");
    timer = setTimeout(reconnect, Math.min(500 * 2 ** failures++, LONGEST_WAIT));
  }

  // An EventSource hides why it failed. A plain request tells a revoked token or a deleted run from a dead network.
  async function reconnect() {
    clearTimeout(timer);
    const error = await api("GET", `runs/${id}`).then(() => null, (reason) => reason);
    if (stopped || source.readyState !== EventSource.CLOSED) return;
    if (!error) open();
    else if ([401, 403, 404].includes(error.status)) banner = showBanner(error, reconnect);
    else lost();
  }

  function stop() {
    stopped = true;
    source.close();
    clearTimeout(timer);
    banner?.remove();
  }

  open();
  return stop;
}
