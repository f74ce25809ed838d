import type { StackFile } from "../../shared/stack-schema.ts";
import { t } from "../i18n/index.ts";

export type RuleFile = NonNullable<NonNullable<StackFile["regex"]>["rules"]>[number];

/** It covers all that is sent, since a rule that reaches too little fails unseen. */
export const NEW_RULE: RuleFile = {
  id: "rule",
  stage: "compiled",
  frequency: "request",
  pattern: "",
  flags: "g",
  replace: "",
};

const LABELLED = [
  "system",
  "messages",
  "user",
  "assistant",
  "toolResult",
  "custom",
  "bashExecution",
  "branchSummary",
  "compactionSummary",
] as const;

/** A file may name a role that does not exist. */
export function roleLabel(role: string): string {
  const known = LABELLED.find((it) => it === role);
  return known ? t(`role.${known}`) : role;
}
