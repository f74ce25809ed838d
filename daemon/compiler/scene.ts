import type { Finding } from "../../shared/diagnostics.ts";
import type { Scene } from "../../shared/facts.ts";
import { staticValues } from "../../shared/render-context.ts";
import type { Stack } from "../../shared/stack-schema.ts";

/** The stack with the conversation's own values in place of those that have their names. */
export function inScene(stack: Stack, scene: Scene = {}): Stack {
  if (!Object.keys(scene).length) return stack;
  return { ...stack, [stack.schemaVersion === 2 ? "parameters" : "variables"]: { ...staticValues(stack), ...scene } };
}

export function checkScene(stack: Stack, scene: Scene = {}): Finding[] {
  if (!scene.persona) return [];
  const texts = [
    ...stack.items.map(({ enabled, content }) => enabled && content),
    ...Object.values(staticValues(stack)),
  ];
  if (texts.some((text) => typeof text === "string" && /\{\{[^{}]*\bpersona\b/i.test(text))) return [];
  const message = "No enabled item prints {{persona}}, so the model is not told of your persona. Add or enable one.";
  return [{ level: "warning", code: "persona-unused", message, path: ["items"] }];
}
