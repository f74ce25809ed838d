import type { Diagnostic } from "../../shared/diagnostics.ts";
import { formatPath, type JsonPath } from "../../shared/json.ts";
import { useProblems } from "../preview/problems.ts";
import { useDraft } from "./store.ts";

interface Binding<Value> {
  modelValue: Value;
  /** What holds while there is no value. */
  fallback?: Value;
  "onUpdate:modelValue": (value: unknown) => void;
  problems: Diagnostic[];
}

/** What a field shows while it has no value: no text, no tick, no chips. */
export function blankLike(value: unknown): unknown {
  if (Array.isArray(value)) return [];
  return typeof value === "string" ? "" : typeof value === "boolean" ? false : undefined;
}

/** Binds form fields to the keys of one object in the draft: `<TextField v-bind="field('name')" />`. */
export function useFields<Owner extends object>(
  owner: () => Owner | undefined,
  path: () => JsonPath,
): <Key extends keyof Owner & string>(key: Key, fallback?: Owner[Key]) => Binding<Owner[Key] | undefined> {
  const draft = useDraft();
  const problems = useProblems();
  return (key, fallback) => ({
    modelValue: owner()?.[key],
    "onUpdate:modelValue": (value) =>
      draft.set([...path(), key], value === fallback ? undefined : value, fallback ?? blankLike(owner()?.[key])),
    problems: problems.under(formatPath([...path(), key])),
    ...(fallback !== undefined && { fallback }),
  });
}
