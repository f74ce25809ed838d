import { staticValues } from "../../shared/render-context.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { dialectOf } from "./dialects/index.ts";
import { sillyTavern } from "./dialects/sillytavern/dialect.ts";

export function readsReplies(stack: Stack): boolean {
  const values = JSON.stringify(staticValues(stack));
  const blocks = stack.items.flatMap(({ enabled, content }) => (enabled && content) || []);
  const rules = stack.regex?.rules.filter(({ enabled, macros }) => enabled && macros) ?? [];
  return (
    [values, ...blocks].some((text) => dialectOf(stack).readsReply(text)) ||
    rules.some((rule) => sillyTavern.readsReply(values + JSON.stringify(rule)))
  );
}
