/** How always-on layers go on top of a stack. Unlike a child, a layer changes nothing: it adds, and it narrows. */
import type { Diagnostic, Finding } from "../../shared/diagnostics.ts";
import { sameJson } from "../../shared/json.ts";
import { pathIn, Placement } from "../../shared/merge.ts";
import type { StackRef } from "../../shared/pi-protocol.ts";
import { narrowed } from "../../shared/policy.ts";
import { staticValues } from "../../shared/render-context.ts";
import { keepingSecrets } from "../../shared/secrets.ts";
import { NO_STACK } from "../../shared/selector.ts";
import { type Item, type ItemHome, OWN_FIELDS, type Rule, type Stack, stackSchema } from "../../shared/stack-schema.ts";
import { historySlots, isSlot } from "../compiler/items.ts";
import type { ResolvedStack } from "./resolve.ts";

/** `mode` and the values shape only the layer's own text, and mean something when it is used as a stack. */
const LAYER_FIELDS = [
  "items",
  "regex",
  "tools",
  "skills",
  "secrets",
  "schemaVersion",
  "syntax",
  "parameters",
  "variables",
  "mode",
];

export interface Layer {
  selector: string;
  resolved: ResolvedStack;
}

/** What layers go on top of when no stack is active. */
export const PIS_OWN: ResolvedStack = {
  digest: NO_STACK,
  revision: NO_STACK,
  stack: { schemaVersion: 2, id: NO_STACK, mode: "append", items: [] },
  diagnostics: [],
  locate: (findings) => findings.map(({ level, code, message }) => ({ level, code, message })),
};

/** It names the version of each layer, so that any daemon can put the same whole together again. */
export function layeredDigest(base: ResolvedStack, layers: Layer[]): string {
  return [base.digest, ...layers.map((it) => `${encodeURIComponent(it.selector)}@${it.resolved.digest}`)].join("+");
}

export function splitDigest(digest: string): { own: string; layers: StackRef[] } {
  const [own = "", ...rest] = digest.split("+");
  const layers = rest.map((part) => part.split("@"));
  return {
    own,
    layers: layers.map(([name = "", revision = ""]) => ({ selector: decodeURIComponent(name), revision })),
  };
}

export function withLayers(base: ResolvedStack, layers: Layer[]): ResolvedStack {
  if (!layers.length) return base;
  const stack = { ...base.stack };
  for (const [index, { selector, resolved }] of layers.entries()) {
    const { id } = resolved.stack;
    addLayer(stack, resolved.stack, layers.findIndex((it) => it.resolved.stack.id === id) === index ? id : selector);
  }
  const parts = [base, ...layers.map(({ resolved }) => resolved)];
  return {
    digest: layeredDigest(base, layers),
    revision: base.revision,
    stack,
    layers,
    diagnostics: [
      ...parts.flatMap(({ diagnostics }) => diagnostics),
      ...layers.flatMap((it) => idleInLayer(it.resolved)),
    ],
    locate: (findings) => findings.flatMap((finding) => locateIn(parts, stack, finding)),
  };
}

/** The settings that a stack loses by being a layer. */
export function idleInLayer(layer: ResolvedStack): Diagnostic[] {
  const { stack } = layer;
  const idle = Object.keys(stackSchema.shape).filter(
    (key) => stack[key] && ![...LAYER_FIELDS, ...OWN_FIELDS].includes(key),
  );
  const paths = [...idle.map((key) => [key]), ...(stack.tools?.initial ? [["tools", "initial"]] : [])];
  const message = "has no effect in a layer, which only adds items and rules, and narrows tools and skills.";
  return layer.locate(paths.map((path) => ({ level: "warning", code: "no-effect", message, path })));
}

/** A layer's ids begin with its name, so that no stack can reach them. */
function addLayer(stack: Stack, layer: Stack, name: string): void {
  const named = <Entry extends Item | Rule>(entry: Entry): Entry => ({
    ...entry,
    id: `${name}/${entry.id}`,
    $layer: layer.id,
  });
  // A stack that extends the layer would else say everything twice.
  const values = staticValues(stack);
  const readsAlike = Object.entries(staticValues(layer)).every(([key, value]) => sameJson(values[key], value));
  const lacks = (list: object[] = [], entry: object): boolean =>
    !(readsAlike && list.some((it) => sameJson(it, entry)));

  const { schemaVersion, syntax, parameters, variables } = layer;
  const $home: ItemHome = { schemaVersion, syntax, parameters, variables };
  const list = new Placement(stack.items);
  const [ownHistory] = historySlots(layer);
  const history = stack.items.find((item) => isSlot(item, "chat-history"));
  for (const [index, item] of layer.items.entries()) {
    // The history is the stack's to shape. A layer's slot only tells its messages before it from those after it.
    if (item === ownHistory && !history) list.put({ ...named(item), options: undefined }, "after", undefined);
    if (isSlot(item, "chat-history") || !lacks(stack.items, item)) continue;
    const precedes = ownHistory !== undefined && index < layer.items.indexOf(ownHistory);
    const usual = item.role === "system" ? undefined : precedes ? history?.id : prefillOf(stack.items)?.id;
    const side = item.before === undefined ? "after" : "before";
    const asks = list.indexOf(item[side]) >= 0;
    list.put({ $home, ...named(item) }, asks ? side : "before", asks ? item[side] : usual);
  }
  stack.items = list.entries;

  const rules = layer.regex?.rules.filter((rule) => lacks(stack.regex?.rules, rule)).map(named) ?? [];
  if (rules.length) stack.regex = { ...stack.regex, rules: [...(stack.regex?.rules ?? []), ...rules] };
  for (const kind of ["tools", "skills"] as const)
    stack[kind] = narrowed(stack[kind], layer[kind]) as Stack[typeof kind];
  stack.secrets = keepingSecrets(layer.secrets, stack.secrets);
}

/** The assistant's opening words, which must stay last. */
function prefillOf(items: Item[]): Item | undefined {
  const sent = items.filter(({ enabled, role, depth }) => enabled && role !== "system" && depth === undefined);
  const last = sent.findLastIndex(({ role }) => role !== "assistant");
  return sent.some((item) => isSlot(item, "chat-history")) ? sent[last + 1] : undefined;
}

function locateIn(parts: ResolvedStack[], stack: Stack, finding: Finding): Diagnostic[] {
  const { path } = finding;
  const depth = path[0] === "items" ? 2 : 3;
  const entry = (path[0] === "items" ? stack.items : path[0] === "regex" ? stack.regex?.rules : [])?.[
    Number(path[depth - 1])
  ];
  const layer = parts.find(
    (part) => entry && part.stack.id === entry.$layer && part !== parts[0] && indexIn(part) >= 0,
  );
  function indexIn({ stack: own }: ResolvedStack): number {
    const id = entry?.id.slice(entry.id.indexOf("/") + 1);
    return (path[0] === "items" ? own.items : (own.regex?.rules ?? [])).findIndex((it) => it.id === id);
  }
  if (layer) {
    const found = layer.locate([{ ...finding, path: path.with(depth - 1, indexIn(layer)) }]);
    return found.map((it) => ({ ...it, itemId: it.itemId && entry?.id, ruleId: it.ruleId && entry?.id }));
  }
  const places = parts.map((part) => ({ part, path: pathIn(part.stack, stack, path) }));
  const nearest = places.reduce((best, it) => (it.path.length > best.path.length && !entry ? it : best));
  return nearest.part.locate([{ ...finding, path: [...nearest.path, ...path.slice(nearest.path.length)] }]);
}
