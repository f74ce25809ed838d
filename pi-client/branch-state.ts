import { isRecord, ownValue, type Variables } from "../shared/json.ts";
import type { Host } from "./host.ts";

const CHOICE_ENTRY = "pi-forge-prompt-stack-state";
const VARIABLES_ENTRY = "pi-forge-variable-state";
const TOOLS_ENTRY = "pi-forge-tool-state";

/** The tools that were active before a policy, and those that it made active. */
export interface HeldTools {
  baseline: string[];
  activated: string[];
}

/** What a branch of the session remembers, as Pi session entries. The newest of each type counts. */
export class BranchState {
  /** The stack that the user chose, or "none". Without a choice, auto-activation decides. */
  choice?: string;
  variables: Variables = {};
  tools?: HeldTools;

  constructor(private readonly host: Host) {
    this.read();
  }

  read(): void {
    const branch = this.host.ctx.sessionManager.getBranch();
    const newest = (type: string): { data?: unknown; index: number } => {
      const index = branch.findLastIndex((entry) => entry.type === "custom" && entry.customType === type);
      return { data: ownValue(branch[index], "data"), index };
    };
    const choice = ownValue(newest(CHOICE_ENTRY).data, "activeStackId");
    this.choice = typeof choice === "string" && choice ? choice : undefined;
    const variables = ownValue(newest(VARIABLES_ENTRY).data, "variables");
    this.variables = isRecord(variables) ? variables : {};

    // Pi restores the tools of the branch's last request, so a release counts only once a request has followed it.
    const { data, index } = newest(TOOLS_ENTRY);
    const requestFollows = branch.findLastIndex((entry) => entry.type === "message") > index;
    if (isHeldTools(data)) this.tools = ownValue(data, "released") && requestFollows ? undefined : data;
    else if (requestFollows) this.tools = undefined;
  }

  choose(selector: string): void {
    if (selector !== this.choice) this.host.pi.appendEntry(CHOICE_ENTRY, { activeStackId: selector });
    this.choice = selector;
  }

  setVariables(variables: Variables): void {
    this.host.pi.appendEntry(VARIABLES_ENTRY, { variables });
    this.variables = variables;
  }

  holdTools(tools: HeldTools): void {
    if (JSON.stringify(tools) !== JSON.stringify(this.tools)) this.host.pi.appendEntry(TOOLS_ENTRY, tools);
    this.tools = tools;
  }

  releaseTools(): void {
    this.host.pi.appendEntry(TOOLS_ENTRY, { ...this.tools, released: true });
    this.tools = undefined;
  }
}

function isHeldTools(data: unknown): data is HeldTools {
  return Array.isArray(ownValue(data, "baseline")) && Array.isArray(ownValue(data, "activated"));
}
