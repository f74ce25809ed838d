import { staticValues } from "../../../shared/render-context.ts";
import { escapeXml, toPromptText } from "../../../shared/render-helpers.ts";
import { type BuiltIn, lines } from "./slot.ts";

export const variablesSlot: BuiltIn = {
  name: "variables",
  description: "The static, session and turn variables.",
  text(options, { stack, store, helpers }) {
    const groups = [
      { label: "static", included: options.includeStatic, values: staticValues(stack) },
      { label: "session", included: options.includeSession, values: store.session },
      { label: "turn", included: options.includeTurn, values: store.turn },
    ];
    const plain = options.format === "plain";
    const rows = groups.flatMap(({ label, included, values }) => {
      const entries = Object.keys(included ? values : {})
        .sort((a, b) => a.localeCompare(b))
        .map((name) => [name, toPromptText(values[name])] as const);
      if (!entries.length) return [];
      if (plain) return [`${label}:`, ...entries.map(([name, text]) => helpers.plainBullet(name, text))];
      const vars = entries.map(([name, text]) => `    <var name="${escapeXml(name)}">${escapeXml(text)}</var>`);
      return [`  <${label}>`, ...vars, `  </${label}>`];
    });
    if (!rows.length) return "";
    return plain ? lines("Variables:", rows) : lines("<variables>", rows, "</variables>");
  },
};
