import type { ActiveStack } from "../../shared/pi-protocol.ts";
import type { RuleCount } from "../../shared/plan.ts";
import { permits, restricts } from "../../shared/policy.ts";
import { ownStack } from "../../shared/selector.ts";
import { listOf } from "../../shared/text.ts";
import type { Output } from "../output.ts";
import type { BranchState, Protection } from "./branch.ts";
import type { ToolPolicy } from "./tools.ts";

/** Announces whatever gives the model more tools, or text that was hidden from it. */
export class ProtectionWatch {
  /** What the user was last told of. Until then, what the branch's last request had. */
  private announced?: Protection;

  constructor(
    private readonly branch: BranchState,
    private readonly tools: ToolPolicy,
    private readonly output: Output,
  ) {}

  followBranch(): void {
    this.announced = undefined;
  }

  review(stack: ActiveStack | undefined): void {
    const before = this.announced ?? this.branch.protection;
    const covers = ({ key }: { key: string }): boolean => stack?.requestRules.some((rule) => rule.key === key) ?? false;
    const lifted = before.hidingRules.filter((rule) => !covers(rule)).map(({ id }) => `"${id}"`);
    const gained = before.tools
      ? this.tools.toolsUnder(stack?.tools).filter((name) => !permits(before.tools, name))
      : [];
    this.announced = { tools: stack?.tools, hidingRules: this.branch.protection.hidingRules.filter(covers) };
    if (gained.length) {
      const own = ownStack(stack);
      const subject = own ? `Stack "${own.id}" now permits` : "With no stack, the model can use";
      this.output.warn(`${subject} ${listOf(gained, "and")}, which the policy until now did not.`);
    }
    if (lifted.length) {
      const rules = lifted.length > 1 ? `Rules ${listOf(lifted, "and")} have` : `Rule ${lifted.join()} has`;
      this.output.warn(
        `${rules} hidden text in this conversation, and no longer ${lifted.length > 1 ? "apply" : "applies"} as before. The next request may send that text. To prevent that, undo the change, or start a new conversation.`,
      );
    }
  }

  noteRequest(stack: ActiveStack | undefined, counts: RuleCount[] = []): void {
    const known = this.branch.protection.hidingRules;
    const hides = ({ id, key }: Protection["hidingRules"][number]): boolean =>
      known.some((rule) => rule.key === key) || counts.some(({ ruleId, changed }) => ruleId === id && changed);
    const tools = restricts(stack?.tools) ? stack?.tools : undefined;
    this.branch.setProtection({ tools, hidingRules: stack?.requestRules.filter(hides) ?? [] });
    this.announced = undefined;
  }
}
