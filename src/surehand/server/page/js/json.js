// JSON that keeps long integers exact: an account number must not be rounded on its way to an approval.

const exact = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && JSON.rawJSON ? JSON.rawJSON(context.source) : value;

export const parse = (text) => JSON.parse(text, exact);

export const asText = (value, indent = 0) => (typeof value === "string" ? value : JSON.stringify(value, null, indent));
