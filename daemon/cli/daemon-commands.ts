import { existsSync, readFileSync } from "node:fs";
import { Argument, type Command } from "commander";
import { EDITOR_ACTIONS, type EditorAction, editorText } from "../../shared/editor.ts";
import { table } from "../../shared/text.ts";
import { stopDaemon } from "../client/index.ts";
import { action, type Outcome, type Project } from "./action.ts";

const NOT_RUNNING = "No daemon is running for this project.";

async function status(project: Project): Promise<Outcome> {
  const daemon = await (await project.connectIfRunning())?.daemon.status.query();
  if (!daemon) return { data: { running: false, pid: null, url: null, sessions: [] }, text: NOT_RUNNING };
  const rows = daemon.sessions.map(({ id, pid, activeStack, name }) => [
    id,
    `${pid}`,
    activeStack ?? "none",
    name ?? "",
  ]);
  const sessions = rows.length ? table([["session", "pid", "stack", "name"], ...rows]) : "No Pi is attached.";
  return {
    data: { running: true, ...daemon },
    text: `pi-forge ${daemon.version} serves ${daemon.project} at ${daemon.url} (pid ${daemon.pid}).\n${sessions}`,
  };
}

async function token(project: Project): Promise<Outcome> {
  const { record } = await project.connect();
  return { data: { token: record.token }, text: record.token };
}

async function ui(project: Project, verb: EditorAction): Promise<Outcome> {
  const api = verb === "stop" ? await project.connectIfRunning() : (await project.connect()).api;
  const data = (await api?.editor[verb].mutate()) ?? { wasOpen: false };
  return { data, text: editorText(data) };
}

async function stop({ paths }: Project): Promise<Outcome> {
  const stopped = await stopDaemon(paths, "pi-forge stop was run");
  return { data: { stopped }, text: stopped ? "The daemon is stopped." : NOT_RUNNING };
}

function logs({ paths: { log: file } }: Project): Outcome {
  const text = existsSync(file) ? readFileSync(file, "utf8") : "";
  return { data: { file, text }, text: text || "No daemon has run for this project yet." };
}

async function trust(project: Project, { revoke }: { revoke?: boolean }): Promise<Outcome> {
  const data = await (await project.connect()).api.modules.trust.mutate({ granted: !revoke });
  const verdict = data.granted
    ? "This project's modules may now run, with your rights."
    : "This project's modules no longer run, except in a Pi that you told to trust the project.";
  return { data, text: [verdict, ...data.modules].join("\n") };
}

/** The commands that are about the daemon itself. */
export function addDaemonCommands(program: Command): void {
  program.command("status").description("show the daemon and its Pis; starts none").action(action(status));
  program.command("token").description("print the daemon's token, for HTTP calls").action(action(token));
  program
    .command("ui")
    .description("print the editor's address, or stop or restart the editor")
    .addArgument(new Argument("[action]").choices(EDITOR_ACTIONS).default("open"))
    .action(action(ui));
  program.command("stop").description("stop the daemon; it starts again when it is needed").action(action(stop));
  program.command("logs").description("print the daemon's log").action(action(logs));
  program
    .command("trust")
    .description("let the code in .pi/forge/extensions run")
    .option("--revoke", "take that back")
    .action(action(trust));
}
