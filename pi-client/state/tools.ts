import { type CatalogTool, permits, type Policy, restricts, selectTools } from "../../shared/policy.ts";
import { type Host, piArguments } from "../host.ts";
import type { BranchState } from "./branch.ts";
import { isDeclarable } from "./tool-servers.ts";

const PI_DEFAULT_TOOLS = ["read", "bash", "edit", "write"];

function without(names: Iterable<string>, unwanted: string[]): string[] {
  return [...new Set(names)].filter((name) => !unwanted.includes(name));
}

/** Keeps Pi's active tools within a stack's policy, respects what others do to them, and gives them back afterwards. */
export class ToolPolicy {
  /** The tools that would be active with no stack. */
  private baseline: string[] = [];
  private switchedOff: string[] = [];
  /** The active tools as we or Pi last left them. Any difference from these is another extension's doing. */
  private expected?: string[];
  private enforced?: string;

  constructor(
    private readonly host: Host,
    private readonly branch: BranchState,
  ) {}

  /** Takes up a branch. Unless it only reloaded, Pi has just restored the tools of that branch's last request. */
  follow({ isReload = false } = {}): void {
    const held = this.branch.tools;
    const active = this.host.pi.getActiveTools();
    this.baseline = held?.baseline ?? active;
    this.switchedOff = held ? (held.switchedOff ?? []) : without(this.startingTools(), active);
    this.expected = held ? ((isReload ? undefined : this.restoredTools()) ?? this.expected ?? held.baseline) : active;
  }

  catalog(): CatalogTool[] {
    this.observe();
    return this.host.pi
      .getAllTools()
      .filter(({ exposure }) => exposure !== "hidden")
      .map(({ name, description, exposure, parameters }) => {
        const baseline = this.baseline.includes(name);
        const isRefused = (): boolean => exposure !== "direct" && !isDeclarable(parameters);
        return {
          name,
          description,
          baseline,
          ...(!baseline && (this.switchedOff.includes(name) || isRefused()) && { withheld: true }),
        };
      });
  }

  toolsUnder(policy: Policy | undefined): string[] {
    this.observe();
    if (!restricts(policy)) return this.baseline;
    // `initial` only says how a stack starts. What was activated since then stays.
    const continues = policy?.initial && this.enforced === JSON.stringify(policy);
    const kept = continues ? this.host.pi.getActiveTools().filter((name) => permits(policy, name)) : [];
    return [...new Set([...selectTools(policy, this.catalog()), ...kept])];
  }

  enforce(policy: Policy | undefined): void {
    const activated = this.toolsUnder(policy);
    if (!restricts(policy) && !this.branch.tools) return;
    const { baseline, switchedOff } = this;
    this.activate(activated);
    this.enforced = JSON.stringify(policy);
    const held = { baseline, activated, ...(switchedOff.length > 0 && { switchedOff }) };
    if (restricts(policy)) this.branch.holdTools(held);
    else this.branch.releaseTools(held);
  }

  /** Pi's active tools outlive this extension, which may not be loaded again. */
  lift(): void {
    if (this.branch.tools) this.activate(this.toolsUnder(undefined));
  }

  private observe(): void {
    const active = this.host.pi.getActiveTools();
    const expected = this.expected ?? active;
    this.expected = active;
    if (active.join() === expected.join()) return;
    const registered = this.host.pi.getAllTools().flatMap(({ name, exposure }) => (exposure === "hidden" ? [] : name));
    const removed = without(expected, active).filter((name) => registered.includes(name));
    // Pi activates a restored tool that registers late, as a server's do.
    const ours = without(this.branch.tools?.activated ?? [], this.switchedOff);
    const added = without(active, [...expected, ...ours]);
    this.baseline = without([...this.baseline, ...added], removed);
    this.switchedOff = without([...this.switchedOff, ...removed], added);
  }

  private activate(names: string[]): void {
    const { pi } = this.host;
    if (pi.getActiveTools().toSorted().join() !== names.toSorted().join()) pi.setActiveTools(names);
    this.expected = pi.getActiveTools();
  }

  /** Pi's own tools as its settings and flags have them. One that is missing was switched off before we looked. */
  private startingTools(): string[] {
    const { pi, lib } = this.host;
    const { tools = [], noBuiltinTools } = piArguments(lib);
    const configured = lib.agent.SettingsManager.inMemory(pi.getSettings()).getDefaultTools() ?? PI_DEFAULT_TOOLS;
    return noBuiltinTools ? [] : configured.filter((name) => !tools.includes(`-${name}`));
  }

  private restoredTools(): string[] | undefined {
    const { ctx, lib } = this.host;
    const messages = ctx.sessionManager
      .getBranch()
      .flatMap((entry) => (entry.type === "message" && entry.message.role === "system" ? entry.message : []));
    const system = lib.getCurrentSystemMessage(messages);
    return system && (system.toolsAdded?.map(({ name }) => name) ?? []);
  }
}
