import { type Command, CommanderError, InvalidArgumentError } from "commander";
import { errorText } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import { printable } from "../../shared/text.ts";
import {
  type DaemonApi,
  ensureDaemon,
  errorCode,
  findDaemon,
  type Paths,
  pathsFor,
  Transport,
} from "../client/index.ts";

export const EXIT = { failed: 1, wrongUsage: 2 };

/** What a command has to say, to a program and to a person. */
export interface Outcome {
  data: unknown;
  text: string;
  failed?: boolean;
}

/** The project that a command is run on. */
export class Project {
  private transport?: Transport;

  constructor(readonly paths: Paths) {}

  /** Starts the daemon if there is none. */
  async connect(): Promise<Transport> {
    return (this.transport ??= new Transport(await ensureDaemon(this.paths)));
  }

  async connectIfRunning(): Promise<DaemonApi | undefined> {
    const found = await findDaemon(this.paths, (silence) => {
      throw silence;
    });
    return found && (this.transport = new Transport(found.record)).api;
  }

  close(): void {
    this.transport?.close();
  }
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

/** Makes a commander action of `run`, which gets the project, then the command's arguments and options. */
export function action<Inputs extends unknown[]>(
  run: (project: Project, ...inputs: Inputs) => Promise<Outcome> | Outcome,
): (this: Command, ...inputs: Inputs) => Promise<void> {
  return async function (...inputs) {
    const { cwd, json } = this.optsWithGlobals<{ cwd: string; json?: boolean }>();
    let project: Project | undefined;
    try {
      project = new Project(pathsFor(cwd));
      const { data, text, failed } = await run(project, ...inputs);
      console.log(json ? JSON.stringify(data, null, 2) : printable(text.trimEnd()));
      if (failed) process.exitCode = EXIT.failed;
    } catch (error) {
      if (error instanceof CommanderError) throw error;
      const message = errorText(error);
      const diagnostics = ownValue(ownValue(error, "data"), "diagnostics") ?? [];
      const code = errorCode(error) ?? "SERVICE_UNAVAILABLE";
      if (json) console.log(JSON.stringify({ error: { code, message, diagnostics } }, null, 2));
      console.error(printable(`pi-forge: ${message}`));
      process.exitCode = EXIT.failed;
    } finally {
      project?.close();
    }
  };
}
