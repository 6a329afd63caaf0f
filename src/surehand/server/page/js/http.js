import { Failure, refusal } from "./failure.js";
import { parse } from "./json.js";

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
    throw new Failure("unreachable", { status: 0 });
  }
  const data = text && response.headers.get("Content-Type")?.includes("json") ? parse(text) : null;
  if (!response.ok) throw refusal(response.status, data?.error);
  return data;
}
