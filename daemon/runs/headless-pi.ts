import { join } from "node:path";
import { ForgeError } from "../../shared/errors.ts";
import { RUN_VARIABLE, type RunCopy } from "../../shared/pi-protocol.ts";
import type { ProviderUsage } from "../../shared/replies.ts";
import { billOf } from "../../shared/requests.ts";
import { meansNoStack } from "../../shared/selector.ts";
import { type ChildOptions, type Ending, runChild } from "./child.ts";
import type { Settings, Spending } from "./contract.ts";

const OURS = "pi-forge: ";

type Usage = Omit<ProviderUsage, "cost"> & { cost: { total: number } };

interface PiMessage {
  role: string;
  content: { type: string; text?: string }[];
  usage?: Usage;
  stopReason?: string;
  errorMessage?: string;
}

/** The fields of Pi's JSON events that are read here. */
interface PiEvent {
  type?: string;
  message?: PiMessage;
  result?: { usage?: Usage };
  entry?: { type: string; usage?: Usage };
}

function usageIn({ type, message, result, entry }: PiEvent): Usage | undefined {
  if (type === "message_end") return message?.usage;
  if (type === "compaction_end") return result?.usage;
  return entry?.type === "usage" ? entry.usage : undefined;
}

export function spendingOf(usages: ProviderUsage[]): Pick<Spending, "cost" | "tokens" | "hitRate"> {
  const sum = (field: keyof ProviderUsage): number => usages.reduce((total, usage) => total + (usage[field] ?? 0), 0);
  const parts = {
    input: sum("input"),
    output: sum("output"),
    cacheRead: sum("cacheRead"),
    cacheWrite: sum("cacheWrite"),
  };
  return { ...billOf(usages), tokens: { ...parts, total: Object.values(parts).reduce((a, b) => a + b) } };
}

function ourLines(stderr: string): string[] {
  return stderr.split("\n").flatMap((line) => (line.startsWith(OURS) ? line.slice(OURS.length) : []));
}

type Place = Omit<RunCopy, "extension">;

/** What it prints names the project, since the copy is gone by the time that is read. */
async function runPi(
  own: string[],
  { model, approve }: Settings,
  place: Place,
  options: ChildOptions,
): Promise<Ending> {
  const copy: RunCopy = { ...place, extension: join(import.meta.dirname, "pi-forge.ts") };
  const args = [
    "--mode",
    "json",
    "-e",
    copy.extension,
    ...(model ? ["--model", model] : []),
    ...(approve ? ["--approve"] : []),
  ];
  const ending = await runChild("pi", [...args, ...own], { ...options, env: { [RUN_VARIABLE]: JSON.stringify(copy) } });
  const stderr = ending.stderr
    .replaceAll(place.copy, place.original)
    .replaceAll("start Pi with --approve", "give pi-forge run --approve");
  if (stderr.includes('Flag "--stack" conflicts'))
    throw new Error(`${stderr.split("\n")[0]}\nIf that is an older pi-forge, update it with pi update.`);
  return { ...ending, stderr };
}

/** Has a Pi take up each stack, with no request. Only Pi knows what it trusts, and which models it has. */
export async function requireUsable(settings: Settings, place: Place, options: ChildOptions): Promise<void> {
  // With --model, a stack's own model does not count.
  const commands = settings.stacks
    .filter((id) => !meansNoStack(id))
    .map((id) => `/forge ${settings.model ? "validate" : "use"} ${id}`);
  const { exitCode, stderr } = await runPi(["--no-session", "--stack=none", ...commands], settings, place, options);
  if (exitCode) throw new ForgeError("UNPROCESSABLE_CONTENT", ourLines(stderr).join("\n") || stderr.trim());
}

/** One task in the Pi on the PATH. What it has said and spent can be read at any time, also after an error. */
export class HeadlessPi {
  warnings: string[] = [];
  private readonly usages: ProviderUsage[] = [];
  private readonly replies: PiMessage[] = [];
  private seconds = 0;
  private rest = "";

  /** `onPause` is called between two requests, where Pi can be stopped without wasting one. */
  constructor(private readonly onPause: () => void) {}

  get reply(): string {
    return (this.replies.at(-1)?.content ?? []).flatMap(({ text }) => text ?? []).join("\n");
  }

  get spending(): Spending {
    const calls = this.replies.flatMap(({ content }) => content.filter(({ type }) => type === "toolCall"));
    const { replies, usages, seconds } = this;
    return { ...spendingOf(usages), requests: replies.length, toolCalls: calls.length, seconds };
  }

  async work(
    settings: Settings,
    { stack, session, ...place }: { stack: string; session: string } & Place,
    options: ChildOptions,
  ): Promise<void> {
    const start = performance.now();
    const { exitCode, stderr } = await runPi(["--session", session, `--stack=${stack}`], settings, place, {
      ...options,
      // As an argument, a task that starts with - or @ would be an option or a file.
      input: settings.task,
      onOutput: (text) => this.read(text),
    }).finally(() => (this.seconds = (performance.now() - start) / 1000));

    this.warnings = ourLines(stderr);
    const last = this.replies.at(-1);
    if (exitCode) throw new Error(stderr.trim() || `Pi ended with exit code ${exitCode}.`);
    if (!last) throw new Error(`Pi made no request.\n${stderr}`.trim());
    // Pi's JSON mode exits with 0 after these.
    if (last.stopReason === "error" || last.stopReason === "aborted")
      throw new Error(last.errorMessage ?? `The request ended as "${last.stopReason}".`);
  }

  /** readline would also split at U+2028, which JSON may hold. */
  private read(text: string): void {
    const lines = text.split("\n");
    lines[0] = this.rest + lines[0];
    this.rest = lines.pop() ?? "";
    for (const line of lines) {
      try {
        this.note(JSON.parse(line) as PiEvent);
      } catch {
        // A wrapper script or another extension may print too.
      }
    }
  }

  private note(event: PiEvent): void {
    const usage = usageIn(event);
    if (usage) this.usages.push({ ...usage, cost: usage.cost.total });
    if (event.type !== "message_end" || event.message?.role !== "assistant") return;
    this.replies.push(event.message);
    if (event.message.stopReason === "toolUse") this.onPause();
  }
}
