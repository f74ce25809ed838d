import { escapeXml, toMacroText } from "../../../shared/render-helpers.ts";

interface Filter {
  description: string;
  apply(value: unknown): string;
}

/** Both `{{ value | upper }}` and `{{upper::value}}`. */
export const FILTERS = new Map<string, Filter>([
  ["trim", { description: "Removes white space at both ends.", apply: (value) => toMacroText(value).trim() }],
  ["upper", { description: "In upper case.", apply: (value) => toMacroText(value).toUpperCase() }],
  ["lower", { description: "In lower case.", apply: (value) => toMacroText(value).toLowerCase() }],
  ["json", { description: "As JSON.", apply: (value) => JSON.stringify(value) }],
  ["xml", { description: "Escaped for XML.", apply: (value) => escapeXml(toMacroText(value)) }],
]);
