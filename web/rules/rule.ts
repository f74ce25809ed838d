import type { StackFile } from "../../shared/stack-schema.ts";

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
