import { type CatalogTool, permits, type Policy, restricts, selectTools } from "../shared/policy.ts";
import type { BranchState } from "./branch-state.ts";
import type { Host } from "./host.ts";

/** Keeps Pi's active tools within a stack's policy, and gives the former ones back afterwards. */
export class ToolPolicy {
  private enforced?: string;

  constructor(
    private readonly host: Host,
    private readonly branch: BranchState,
  ) {}

  catalog(): CatalogTool[] {
    const baseline = this.baseline();
    return this.host.pi
      .getAllTools()
      .filter(({ exposure }) => exposure !== "hidden")
      .map(({ name, description }) => ({ name, description, baseline: baseline.includes(name) }));
  }

  toolsUnder(policy: Policy | undefined): string[] {
    if (!restricts(policy)) return this.baseline();
    // `initial` only says how a stack starts. What was activated since then stays.
    const continues = policy?.initial && this.enforced === JSON.stringify(policy);
    const kept = continues ? this.host.pi.getActiveTools().filter((name) => permits(policy, name)) : [];
    return [...new Set([...selectTools(policy, this.catalog()), ...kept])];
  }

  enforce(policy: Policy | undefined): void {
    if (!restricts(policy) && !this.branch.tools) return;
    const [baseline, activated] = [this.baseline(), this.toolsUnder(policy)];
    this.activate(activated);
    this.enforced = JSON.stringify(policy);
    if (restricts(policy)) this.branch.holdTools({ baseline, activated });
    else this.branch.releaseTools();
  }

  /** Pi's active tools outlive this extension, which may not be loaded again. */
  lift(): void {
    if (this.branch.tools) this.activate(this.baseline());
  }

  /** The tools that would be active with no stack, with those that others have activated meanwhile. */
  private baseline(): string[] {
    const active = this.host.pi.getActiveTools();
    const { baseline = [], activated = [] } = this.branch.tools ?? {};
    return [...new Set([...baseline, ...active.filter((name) => !activated.includes(name))])];
  }

  private activate(names: string[]): void {
    const active = this.host.pi.getActiveTools();
    if (active.toSorted().join() !== names.toSorted().join()) this.host.pi.setActiveTools(names);
  }
}
