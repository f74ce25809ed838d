/** Other tools' agent and rule files as stacks and blocks. It touches no file, and takes and gives plain data. */
import { AGENT_LIST } from "../../../shared/agent-files.ts";
import { formatDiagnostic } from "../../../shared/diagnostics.ts";
import { errorText } from "../../../shared/errors.ts";
import { isRecord, ownValue } from "../../../shared/json.ts";
import { THINKING_LEVELS } from "../../../shared/facts.ts";
import { type StackFile, stackSchema } from "../../../shared/stack-schema.ts";
import { quote } from "../../../shared/text.ts";
import { decodeText } from "../../store/files.ts";
import { JsonDocument } from "../../store/json-document.ts";
import { type AgentFormat, formatOf, FORMATS, type RuleFormat } from "./formats.ts";
import { type Fields, readMarkdown, textOf } from "./front-matter.ts";
import type { Note } from "./tools.ts";

export interface Source {
  /** With forward slashes. The more of its folders it has, the surer the format is. */
  path: string;
  /** Base64. */
  data: string;
}

interface Reading {
  path: string;
  /** What its id is made from. */
  name: string;
  title: string;
  body: string;
  /** The file that holds the body, as it is named from the folder of `path`. */
  bodyFile?: string;
  notes: Parameters<Note>[];
}

export type Agent = Reading & { stack: Partial<StackFile>; replaces: string[] };
export type FileRule = Reading & { label?: string; applies: "always" | "by hand" | string[] };

export interface Readings {
  agents: Agent[];
  rules: FileRule[];
  failures: { path: string; reason: string }[];
  /** Files that are neither agents nor rules. */
  others: string[];
}

const LABELS = ["name", "description", "color", "mode", "hidden", "disable"];

function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

function readingOf(path: string, format: AgentFormat | RuleFormat, fields: Fields, body: string): Reading {
  const name = fileNameOf(path).replace(/(?:\.(?:agent|chatmode|instructions))?\.mdc?$/i, "");
  const isUsed = (key: string): boolean =>
    [...LABELS, ...format.keys].includes(key) || (key === "permissionMode" && fields[key] === "plan");
  const unused = Object.keys(fields).filter((key) => !isUsed(key));
  const notes = unused.map((key): Parameters<Note> => ["manual", "A stack has nothing like this setting.", key]);
  return { path, name, title: format.title, body, bodyFile: fileNameOf(path), notes };
}

function modelSettings(format: AgentFormat, fields: Fields, note: Note): Partial<StackFile> {
  const given = (key: string): unknown => (format.keys.includes(key) ? fields[key] : undefined);
  const named = [given("provider"), given("model")]
    .flat()
    .flatMap((part) => textOf(part) ?? [])
    .join("/");
  const [, id = "", suffix] = new RegExp(`^(.*?)(?::(${THINKING_LEVELS.join("|")}))?$`, "s").exec(named) ?? [];
  const model = format === FORMATS.claudeAgent && /^claude-[\w.-]+$/.test(id) ? `anthropic/${id}` : id;
  const isModel = format !== FORMATS.copilotAgent && stackSchema.shape.model.safeParse(model).success;
  if (model && !isModel && model !== "inherit")
    note("manual", 'This is no Pi model, so the current one stays. Set "model" to provider/id.', named);

  const level = ["effort", "variant", "reasoningEffort", "thinkingLevel"].map(given).find(textOf) ?? suffix;
  const thinkingLevel = THINKING_LEVELS.find((known) => known === level);
  if (level && !thinkingLevel) note("manual", "Pi has no such thinking level.", textOf(level));

  const samplers = Object.entries({ temperature: given("temperature"), topP: given("top_p") }).filter(
    ([key, value]) => {
      const isValid = stackSchema.shape.sampling.safeParse({ [key]: value }).success;
      if (!isValid) note("manual", "Its value is no number in range, so it is left out.", key);
      return isValid && value !== undefined;
    },
  );
  const sampling = samplers.length ? Object.fromEntries(samplers) : undefined;
  return { model: isModel ? model : undefined, thinkingLevel, sampling };
}

function agentOf(reading: Reading, format: AgentFormat, fields: Fields): Agent {
  const note: Note = (...entry) => void reading.notes.push(entry);
  const name = textOf(fields.name) ?? reading.name;
  const stack = {
    name,
    description: textOf(fields.description),
    ...modelSettings(format, fields, note),
    tools: format.policy?.(fields, note) as StackFile["tools"],
  };
  const hasBody = reading.body !== "" || reading.bodyFile !== undefined;
  return { ...reading, name, stack, replaces: (hasBody && format.replaces?.(fields)) || [] };
}

function ruleOf(reading: Reading, format: RuleFormat, fields: Fields): FileRule {
  const globs = format.globs(fields);
  const isAlways = globs.some((glob) => /^\*\*(?:\/\*\*?)?$/.test(glob)) && !globs.some((glob) => glob.startsWith("!"));
  if (!globs.length)
    reading.notes.push(["changed", "A rule that is asked for by hand arrives disabled.", reading.name]);
  const applies = isAlways ? "always" : globs.length ? globs : "by hand";
  return { ...reading, label: textOf(fields.name) ?? textOf(fields.description), applies };
}

function agentsInList(path: string, text: string): [Reading, AgentFormat, Fields][] {
  const { value, error } = new JsonDocument(text, path);
  if (error) throw new Error(formatDiagnostic(error));
  const isPresets = /presets\.json$/i.test(path);
  const [format, list] = isPresets
    ? [FORMATS.piPreset, value]
    : [FORMATS.openCodeAgent, ownValue(value, "agent") ?? {}];
  if (!isRecord(list) || !Object.values(list).every(isRecord))
    throw new Error("It must map each name to an object of settings.");
  return Object.entries(list as Record<string, Fields>).map(([name, own]) => {
    const fields = isPresets ? own : withProjectLimits(own, value);
    const prompt = textOf(isPresets ? own.instructions : own.prompt) ?? "";
    const bodyFile = isPresets ? undefined : /^\{file:(.+)\}$/.exec(prompt)?.[1];
    return [{ ...readingOf(path, format, fields, bodyFile ? "" : prompt), name, bodyFile }, format, fields];
  });
}

/** OpenCode's configuration limits every agent, unless the agent says otherwise. */
function withProjectLimits(agent: Fields, config: unknown): Fields {
  const joined = (key: string): unknown => {
    const [shared, own] = [ownValue(config, key), agent[key]].map((map) =>
      typeof map === "string" ? { "*": map } : map,
    );
    if (!isRecord(shared) || !isRecord(own)) return own ?? shared;
    return Object.fromEntries([...Object.entries(shared).filter(([name]) => !(name in own)), ...Object.entries(own)]);
  };
  return { ...agent, tools: joined("tools"), permission: joined("permission") };
}

/** `takesAny` makes a rule of any Markdown, for a file that the user has named. */
export function readAgentFiles(sources: Source[], takesAny: boolean): Readings {
  const readings: Readings = { agents: [], rules: [], failures: [], others: [] };
  const add = (reading: Reading, format: AgentFormat | RuleFormat, fields: Fields): void => {
    if (fields.disable === true)
      readings.failures.push({ path: reading.path, reason: `The agent ${quote(reading.name)} is disabled.` });
    else if ("globs" in format) readings.rules.push(ruleOf(reading, format, fields));
    else readings.agents.push(agentOf(reading, format, fields));
  };
  for (const { path, data } of sources) {
    try {
      const text = decodeText(Buffer.from(data, "base64"));
      if (AGENT_LIST.test(path)) {
        for (const entry of agentsInList(path, text)) add(...entry);
        continue;
      }
      const { fields, body } = readMarkdown(text);
      const format = formatOf(path, fields) ?? (takesAny ? FORMATS.plainRules : undefined);
      if (format) add(readingOf(path, format, fields, body), format, fields);
      else readings.others.push(path);
    } catch (error) {
      readings.failures.push({ path, reason: errorText(error) });
    }
  }
  return readings;
}
