// JSON that keeps long numbers exact: an account number or an amount must not be rounded on its way to an approval.

const FLOAT_DIGITS = 15; // that a float always holds

const exact = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && JSON.rawJSON ? JSON.rawJSON(context.source) : value;

export const parse = (text) => JSON.parse(text, exact);

function wouldRound(source, value) {
  const isDecimal = /^-?\d+\.\d+$/.test(source);
  return isDecimal && source.replace(/^[-0.]+|\./g, "").length > FLOAT_DIGITS && String(value) !== source;
}

/** For what a user typed. A long decimal becomes a string, since the server too would read a number as a float. */
export function parseTyped(text) {
  return JSON.parse(text, (key, value, context) =>
    wouldRound(context?.source ?? "", value) ? context.source : exact(key, value, context),
  );
}

export const asText = (value, indent = 0) => (typeof value === "string" ? value : JSON.stringify(value, null, indent));

export const isScalar = (value) => value === null || typeof value !== "object" || Boolean(JSON.isRawJSON?.(value));

export const isRecord = (value) => !isScalar(value) && !Array.isArray(value);
