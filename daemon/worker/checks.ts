import type { Registrations } from "../../shared/catalog.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import { checkContent, templateErrors } from "../compiler/lint/content.ts";
import type { HeldStacks } from "./held-stacks.ts";
import type { Modules } from "./modules/modules.ts";

export interface CheckJobs {
  lint(digest: string, registered: Registrations): Finding[];
  /** What keeps a stack from coming into force for a caller with this consent and these Pi packages. */
  templateErrors(digest: string, projectCode: boolean, packages?: Registrations): Promise<Finding[]>;
}

/** The checks that parse a stack's templates. */
export function checkJobs(stacks: HeldStacks, modules: Modules): CheckJobs {
  return {
    lint: (digest, registered) => checkContent(stacks.get(digest), registered),

    async templateErrors(digest, projectCode, packages) {
      const stack = stacks.get(digest);
      const errors = (): Finding[] =>
        templateErrors(stack, [...modules.report(projectCode).macros, ...(packages?.macros ?? [])]);
      // Modules may take seconds to load, and can only add names.
      if (!errors().length) return [];
      await modules.load(projectCode);
      return errors();
    },
  };
}
