import { existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { formatDiagnostic } from "../../shared/diagnostics.ts";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { dollars } from "../../shared/requests.ts";
import { meansNoStack } from "../../shared/selector.ts";
import { errorCode } from "../client/error-code.ts";
import { codeCacheOf } from "../client/launch.ts";
import { ensureDaemon, stopDaemon } from "../client/locate.ts";
import { Transport } from "../client/transport.ts";
import { type Paths, projectPaths } from "../lifecycle/paths.ts";
import { prepareStateFolder } from "../lifecycle/state-folder.ts";
import { Remembered } from "../store/remembered.ts";
import { type ChildOptions, runChild } from "./child.ts";
import type { Run, Settings } from "./contract.ts";
import { HeadlessPi, requireUsable } from "./headless-pi.ts";
import { removeFolder, type Scratch } from "./scratch.ts";
import type { Snapshot } from "./snapshot.ts";

const KEPT_OUTPUT_CHARS = 100_000;
const PATCH = "changes.diff";

async function shell(command: string, options: ChildOptions): Promise<{ exitCode: number; output: string }> {
  let output = "";
  const onOutput = (text: string): string => (output = (output + text).slice(-KEPT_OUTPUT_CHARS));
  const { exitCode, stderr } = await runChild("sh", ["-c", `exec 2>&1\n${command}`], { ...options, onOutput });
  return { exitCode, output: output + stderr };
}

function save(run: Omit<Run, "files">, folder: string, session: string): Run {
  const write = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const files = {
    reply: write("reply.md", run.reply),
    diff: existsSync(join(folder, PATCH)) ? join(folder, PATCH) : write(PATCH, ""),
    session: existsSync(session) ? session : undefined,
    check: run.check ? write("check.log", run.check.output) : undefined,
  };
  return { ...run, files };
}

/** Makes the runs of one task, each in a copy with a daemon of its own. */
export class Batch {
  private readonly pis: HeadlessPi[] = [];
  private rehearsal?: Promise<void>;

  constructor(
    private readonly settings: Settings,
    private readonly parts: { paths: Paths; snapshot: Snapshot; scratch: Scratch; results: string },
  ) {}

  /** Why no further request should be made. */
  get objection(): string | undefined {
    const { maxCost = Infinity } = this.settings;
    const { signal } = this.parts.scratch;
    if (signal.aborted) return errorText(signal.reason);
    const spent = this.pis.reduce((sum, pi) => sum + pi.spending.cost, 0);
    return spent >= maxCost ? `The cost limit of ${dollars(maxCost)} was reached.` : undefined;
  }

  /** A failure of this run alone becomes its `error`. One that every run would meet is thrown. */
  async run(stack: string, attempt: number): Promise<Run> {
    const { settings } = this;
    const { paths, snapshot, scratch, results } = this.parts;
    const overspent = new AbortController();
    const pi = new HeadlessPi(() => this.objection && overspent.abort(new Error(this.objection)));
    const number = this.pis.push(pi);
    const place = join(scratch.folder, `${number}`);
    const copy = join(place, basename(snapshot.original));
    const inCopy = (path: string): string => join(copy, relative(snapshot.original, path));
    const [cwd, ownPaths] = [inCopy(realpathSync.native(settings.cwd)), projectPaths(inCopy(paths.project))];
    const folder = join(results, `${number}-${stack.replace(/[^\p{L}\p{N}._-]/gu, "-")}`);
    const session = join(folder, "session.jsonl");
    const step = <Result>(name: string, work: (options: ChildOptions) => Promise<Result>): Promise<Result> => {
      const late = new AbortController();
      const reason = new Error(`${name} timed out after ${settings.timeout} s.`);
      const timer = setTimeout(() => late.abort(reason), settings.timeout * 1000);
      const signal = AbortSignal.any([scratch.signal, overspent.signal, late.signal]);
      return work({ cwd, signal }).finally(() => clearTimeout(timer));
    };

    const outcome: Pick<Run, "diff" | "check" | "error"> = { diff: "", check: null };
    let daemon: Promise<void> | undefined;
    try {
      await snapshot.copyTo(copy);
      const { setup, check } = settings;
      const prepared = setup && (await step("The setup", (options) => shell(setup, options)));
      if (prepared && prepared.exitCode)
        throw new Error(`The setup failed with exit code ${prepared.exitCode}.\n${prepared.output}`.trim());
      daemon = this.startDaemon(ownPaths);
      daemon.catch(() => undefined);
      // Pi refuses its own stack if it must, so it can start meanwhile. A fault in another stack must cost no money.
      const where = { copy, original: snapshot.original };
      if (settings.stacks.length > 1) {
        await daemon;
        await (this.rehearsal ??= step("Pi", (options) => requireUsable(settings, where, options)));
      }
      const changes = await snapshot.watch(copy);
      mkdirSync(folder, { recursive: true });
      try {
        await step("Pi", (options) => pi.work(settings, { stack, session, ...where }, options));
      } finally {
        await daemon;
        await changes(join(folder, PATCH));
        outcome.diff = readFileSync(join(folder, PATCH), "utf8");
      }
      const checked = check && (await step("The check", (options) => shell(check, options)));
      if (checked) outcome.check = { passed: !checked.exitCode, ...checked };
    } catch (error) {
      if (errorCode(error) && errorCode(error) !== "INTERNAL_SERVER_ERROR") throw error;
      outcome.error = errorText(error);
    } finally {
      await daemon?.catch(() => undefined);
      await stopDaemon(ownPaths, "its run has ended");
      await Promise.all([ownPaths.state, place].map(removeFolder));
    }
    mkdirSync(folder, { recursive: true });
    return save(
      { stack, attempt, reply: pi.reply, ...outcome, ...pi.spending, warnings: pi.warnings },
      folder,
      session,
    );
  }

  /** It gets the project's consent to modules. It rejects if any of the stacks is missing or does not load. */
  private async startDaemon(ownPaths: Paths): Promise<void> {
    this.parts.scratch.states.add(ownPaths.state);
    prepareStateFolder(ownPaths);
    // With the project's code cache, it starts as fast as the project's own.
    mkdirSync(codeCacheOf(this.parts.paths), { recursive: true });
    symlinkSync(codeCacheOf(this.parts.paths), codeCacheOf(ownPaths));
    new Remembered(ownPaths).set({ projectCode: new Remembered(this.parts.paths).values.projectCode });
    const transport = new Transport(await ensureDaemon(ownPaths));
    try {
      for (const id of this.settings.stacks.filter((id) => !meansNoStack(id))) {
        const { stack, diagnostics } = await transport.api.stacks.get.query({ id });
        if (stack) continue;
        const causes = diagnostics.filter(({ level }) => level === "error").map(formatDiagnostic);
        throw new ForgeError("UNPROCESSABLE_CONTENT", [`The stack "${id}" does not load.`, ...causes].join("\n"));
      }
    } finally {
      transport.close();
    }
  }
}
