import { type DaemonApi, hasProjectModules, type Paths, pathsFor } from "../daemon/client/index.ts";
import type { PiEvent, Trust } from "../shared/pi-protocol.ts";
import { BranchState } from "./branch-state.ts";
import { DaemonCalls } from "./daemon-calls.ts";
import { DaemonLink, type LinkListener } from "./daemon-link.ts";
import type { Host } from "./host.ts";
import { Output } from "./output.ts";
import { PayloadCapture } from "./payload-capture.ts";
import { Selection } from "./selection.ts";
import { ToolPolicy } from "./tool-policy.ts";
import { trustOf } from "./trust.ts";
import { Turns } from "./turns.ts";

/** The parts that serve one Pi session, from its start to its shutdown. */
export class Session implements LinkListener {
  readonly paths: Paths;
  readonly trust: Trust;
  readonly output: Output;
  readonly branch: BranchState;
  readonly tools: ToolPolicy;
  readonly link: DaemonLink;
  readonly selection: Selection;
  readonly turns = new Turns(this);
  readonly capture = new PayloadCapture(this);
  readonly calls = new DaemonCalls(this);

  constructor(
    readonly host: Host,
    stackFlag?: string,
  ) {
    this.paths = pathsFor(host.ctx.cwd);
    this.trust = trustOf(host);
    this.output = new Output(host);
    this.branch = new BranchState(host);
    this.tools = new ToolPolicy(host, this.branch);
    this.link = new DaemonLink(this.paths, this.trust, host.ctx.sessionManager.getSessionId(), this);
    this.selection = new Selection(this, stackFlag);
  }

  /** Pi's start never waits for the daemon. */
  start(): void {
    if (this.selection.needsDaemon()) this.link.open();
  }

  followBranch(): void {
    this.branch.read();
    this.selection.followBranch();
  }

  async stop(): Promise<void> {
    await this.link.close();
    this.tools.lift();
  }

  async introduce(api: DaemonApi): Promise<void> {
    this.turns.planner.reset();
    await this.selection.refresh(api);
    if (this.trust === "code" && hasProjectModules(this.paths)) this.link.inBackground(api.catalog.query());
  }

  onEvent(event: PiEvent): void {
    if (event.type === "call") this.link.inBackground(this.calls.answer(event));
    else if (event.type === "stacks-changed") this.link.tell((api) => this.selection.refresh(api));
    else if (event.type === "modules-changed") this.output.warn("A module changed on disk. /preset reload loads it.");
  }
}
