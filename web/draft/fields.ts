import type { Diagnostic } from "../../shared/diagnostics.ts";
import { formatPath, type JsonPath } from "../../shared/json.ts";
import { useProblems } from "../preview/problems.ts";
import { useDraft } from "./store.ts";

interface Binding<Value> {
  modelValue: Value;
  "onUpdate:modelValue": (value: unknown) => void;
  problems: Diagnostic[];
}

/** Binds form fields to the keys of one object in the draft: `<TextField v-bind="field('name')" />`. */
export function useFields<Owner extends object>(
  owner: () => Owner | undefined,
  path: () => JsonPath,
): <Key extends keyof Owner & string>(key: Key) => Binding<Owner[Key] | undefined> {
  const draft = useDraft();
  const problems = useProblems();
  return (key) => ({
    modelValue: owner()?.[key],
    "onUpdate:modelValue": (value) => draft.set([...path(), key], value),
    problems: problems.under(formatPath([...path(), key])),
  });
}
