import { escapeXml, toMacroText } from "../../../shared/render-helpers.ts";

interface Filter {
  description: string;
  apply(value: unknown): string;
}

/** The text filters join a list with commas, as in the in-process pi-forge. */
function asText(value: unknown): string {
  return Array.isArray(value) ? value.map(asText).join() : toMacroText(value);
}

/** Both `{{ value | upper }}` and `{{upper::value}}`. */
export const FILTERS = new Map<string, Filter>([
  ["trim", { description: "Removes white space at both ends.", apply: (value) => asText(value).trim() }],
  ["upper", { description: "In upper case.", apply: (value) => asText(value).toUpperCase() }],
  ["lower", { description: "In lower case.", apply: (value) => asText(value).toLowerCase() }],
  ["json", { description: "As JSON.", apply: (value) => JSON.stringify(value) }],
  ["xml", { description: "Escaped for XML.", apply: (value) => escapeXml(asText(value)) }],
]);
