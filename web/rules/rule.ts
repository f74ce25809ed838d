import type { StackFile } from "../../shared/stack-schema.ts";

export type RuleFile = NonNullable<NonNullable<StackFile["regex"]>["rules"]>[number];
