import { type DaemonApi, hasProjectModules, hasProjectStacks, type Paths, pathsFor } from "../daemon/client/index.ts";
import type { ActiveStack, PiEvent, Trust } from "../shared/pi-protocol.ts";
import { answerDaemon } from "./daemon-calls.ts";
import { DaemonLink, type LinkListener } from "./daemon-link.ts";
import { hasEnded, type Host } from "./host.ts";
import { Output } from "./output.ts";
import { PayloadCapture } from "./request/capture.ts";
import { Planner } from "./request/planner.ts";
import { Report } from "./request/report.ts";
import { Snapshots } from "./request/snapshots.ts";
import { Tries } from "./request/tries.ts";
import { Turns } from "./request/turns.ts";
import { Secrets } from "./secrets/secrets.ts";
import { BranchState } from "./state/branch.ts";
import { ModelSwitch } from "./state/model.ts";
import { ProtectionWatch } from "./state/protection.ts";
import { Selection } from "./state/selection.ts";
import { Story } from "./state/story.ts";
import { ToolServers } from "./state/tool-servers.ts";
import { ToolPolicy } from "./state/tools.ts";
import { trustOf } from "./trust.ts";

/** Builds and wires the parts that serve one Pi session. None of them knows this class. */
export class Session implements LinkListener {
  readonly paths: Paths;
  readonly trust: Trust;
  readonly output: Output;
  readonly report: Report;
  readonly branch: BranchState;
  readonly secrets: Secrets;
  readonly link: DaemonLink;
  readonly selection: Selection;
  readonly models: ModelSwitch;
  readonly turns: Turns;
  readonly capture: PayloadCapture;
  readonly snapshots: Snapshots;
  readonly tries: Tries;
  readonly story: Story;
  private readonly tools: ToolPolicy;
  private readonly protection: ProtectionWatch;
  private readonly planner: Planner;

  /** Pi's start never waits for the daemon. */
  constructor(
    readonly host: Host,
    reason: string,
  ) {
    const paths = (this.paths = pathsFor(host.ctx.cwd));
    const trust = (this.trust = trustOf(host, paths.project));
    const output = (this.output = new Output(host));
    const report = (this.report = new Report(output));
    const branch = (this.branch = new BranchState(host));
    const secrets = (this.secrets = new Secrets(host, paths));
    const tools = (this.tools = new ToolPolicy(host, branch));
    const models = (this.models = new ModelSwitch(host, branch, output));
    const protection = (this.protection = new ProtectionWatch(branch, tools, output));
    const planner = (this.planner = new Planner(host.lib));
    const link = (this.link = new DaemonLink(paths, trust, host.ctx.sessionManager.getSessionId(), this));
    const isArmed = (): boolean => this.capture.arming !== undefined;
    const onStack = (stack: ActiveStack | undefined): void => {
      protection.review(stack);
      secrets.followStack(stack);
      if (this.turns.isRunning) return;
      tools.enforce(stack?.tools);
      models.followSoon(stack);
      this.turns.workAhead(stack);
      this.story.greetSoon();
    };
    const admit = async (stack: ActiveStack | undefined): Promise<void> =>
      this.turns.isRunning ? models.check(stack) : models.follow(stack, { isChosen: true });
    const flag = (host.pi.getFlag("stack") as string | undefined) || undefined;
    const selection = (this.selection = new Selection(
      { host, paths, trust, link, branch, output, isArmed, admit, onStack },
      flag,
    ));
    const servers = new ToolServers(host.pi, output);
    const turns = (this.turns = new Turns({
      host,
      project: paths.project,
      link,
      branch,
      selection,
      tools,
      models,
      servers,
      protection,
      planner,
      report,
      secrets,
    }));
    this.capture = new PayloadCapture({ link, output, selection });
    this.snapshots = new Snapshots({ host, project: paths.project, branch, tools, models, selection, turns, secrets });
    this.tries = new Tries(host, paths, this.snapshots);
    this.story = new Story({ host, link, branch, selection, secrets, output });

    tools.follow({ isReload: reason === "reload" });
    if (reason === "fork") link.inBackground(models.followBranch());
    selection.follow({ isStartup: reason === "startup" });
    if (selection.needsDaemon()) link.open();
    if (trust === "none" && hasProjectStacks(paths)) {
      output.warn(
        `The stacks of ${paths.project} are skipped, because that project is not trusted. Trust it in Pi, or start Pi with --approve.`,
      );
    }
  }

  async followBranch(): Promise<void> {
    const left = this.branch.model;
    this.branch.read();
    const wasLifted = this.secrets.isLifted;
    this.secrets.followBranch();
    if (this.secrets.isLifted && !wasLifted && !this.story.isSwiping)
      this.output.warn("Masking was lifted at this point of the conversation. /preset secrets on brings it back.");
    const switched = this.models.followBranch(left);
    this.tools.follow();
    this.protection.followBranch();
    this.selection.follow();
    this.link.tell((api) => this.selection.refresh(api));
    await switched;
  }

  async stop(): Promise<void> {
    this.tries.stopAll();
    await this.link.close();
    this.tools.lift();
  }

  hasEnded(): boolean {
    return hasEnded(this.host);
  }

  async introduce(api: DaemonApi): Promise<void> {
    this.planner.reset();
    await this.selection.refresh(api);
    if (this.trust === "code" && hasProjectModules(this.paths)) this.link.inBackground(api.catalog.query());
  }

  onCut(): void {
    this.tries.stopAll();
  }

  onEvent(event: PiEvent): void {
    if (event.type === "call") this.link.inBackground(answerDaemon(this, event));
    else if (event.type === "stacks-changed") this.link.tell((api) => this.selection.refresh(api));
    else if (event.type === "modules-changed") this.output.warn("A module changed on disk. /preset reload loads it.");
  }
}
