import { formatPath, isRecord, type JsonPath } from "../../shared/json.ts";
import type { EntryOrigin, Heritage, Origins } from "../../shared/origins.ts";
import { OWN_FIELDS } from "../../shared/stack-schema.ts";
import type { ResolvedStack } from "./resolve.ts";

/** The paths of a stack's settings: each key of an object, and each name in a `deny`. */
function settingsOf(key: string, value: unknown): JsonPath[] {
  if (!isRecord(value)) return value === undefined ? [] : [[key]];
  if (!Object.keys(value).length) return [[key]];
  return Object.entries(value).flatMap(([name, inner]) =>
    name === "deny" && Array.isArray(inner) ? inner.map((_, index) => [key, name, index]) : [[key, name]],
  );
}

/** Which stack gave each part of a stack that has no layers on it. */
export function originsOf(selector: string, { stack, assembly }: ResolvedStack): Origins {
  const givers = (path: JsonPath): string[] => assembly?.originsOf(path).map(({ part }) => part.selector) ?? [selector];
  const entry = (id: string, path: JsonPath): EntryOrigin => {
    const [from = selector, ...changedBy] = givers(path);
    return { id, from, changedBy };
  };
  const valueAt = (path: JsonPath): unknown => path.reduce<unknown>((owner, step) => (owner as never)[step], stack);
  const settings = Object.entries(stack)
    .filter(([key]) => ![...OWN_FIELDS, "items", "regex"].includes(key))
    .flatMap(([key, value]) => settingsOf(key, value));
  return {
    items: stack.items.map(({ id }, index) => ({
      ...entry(id, ["items", index]),
      textFile: assembly?.textFileOf(index),
    })),
    rules: stack.regex?.rules.map(({ id }, index) => entry(id, ["regex", "rules", index])) ?? [],
    settings: settings.map((path) => ({ path: formatPath(path), value: valueAt(path), from: givers(path).at(-1) })),
  };
}

/** `heir` is a stack that says nothing but whom it extends. */
export function heritageOf(heir: ResolvedStack): Heritage {
  const { stack, assembly, whole } = heir;
  const inFiles = stack.items.filter((_, index) => assembly?.textFileOf(index));
  return {
    fields: Object.fromEntries(Object.entries(assembly?.merged ?? {}).filter(([key]) => !OWN_FIELDS.includes(key))),
    origins: originsOf("", heir),
    parents: (whole?.parts.slice(0, -1) ?? []).map(({ selector, version }) => ({ selector, file: version.file })),
    texts: Object.fromEntries(inFiles.map(({ id, content = "" }) => [id, content])),
  };
}
