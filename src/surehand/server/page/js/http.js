import { t } from "./i18n.js";
import { parse } from "./json.js";

/** `status` is 0 if no answer came. */
export class HttpError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function send(method, path, body, headers = {}) {
  const json = body !== undefined && !(body instanceof FormData);
  const options = json
    ? { body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } }
    : { body, headers };
  let response, text;
  try {
    response = await fetch(`api/${path}`, { method, cache: "no-store", ...options });
    text = await response.text();
  } catch {
    throw new HttpError(t("unreachable"), 0);
  }
  const data = text && response.headers.get("Content-Type")?.includes("json") ? parse(text) : null;
  if (!response.ok) throw new HttpError(data?.error?.message ?? t("httpStatus", response.status), response.status);
  return data;
}
