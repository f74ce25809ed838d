/** Other tools' permissions as a policy. None of these ever permits more than its source did. */
import { isRecord } from "../../../shared/json.ts";
import { matchesPattern, type Policy } from "../../../shared/policy.ts";
import { entriesOf, type Fields } from "./front-matter.ts";

export type Note = (section: "manual" | "changed" | "converted", sentence: string, subject?: string) => void;

const NO_TOOLS: Policy = { deny: ["*"] };
const READING = ["read", "grep", "find", "ls"];
const SHELLS = ["bash", "powershell"];
export const PI_TOOLS = [...READING, "edit", "write", ...SHELLS];

const UNMAPPED = "Pi has no such tool, so it is left out.";
const INEXPRESSIBLE = "A stack cannot ask first, or match a tool's arguments, so the whole tool is denied.";

/** For each of Pi's tools, the names that grant it. */
type Names = Record<string, string[]>;

const CLAUDE: Names = {
  read: ["Read"],
  edit: ["Edit", "MultiEdit"],
  write: ["Write"],
  bash: ["Bash"],
  powershell: ["PowerShell"],
  grep: ["Grep"],
  find: ["Glob"],
  ls: ["LS"],
};

const COPILOT: Names = {
  read: ["read", "read/readFile", "readFile"],
  edit: ["edit", "edit/editFiles", "editFiles"],
  write: ["edit", "edit/editFiles", "editFiles", "edit/createFile", "createFile"],
  bash: ["execute", "shell", "runCommands", "execute/runInTerminal", "runCommands/runInTerminal", "runInTerminal"],
  grep: ["search", "codebase", "search/codebase", "search/textSearch"],
  find: ["search", "search/fileSearch"],
  ls: ["search/listDirectory"],
};

const OPENCODE: Names = {
  read: ["read"],
  edit: ["edit"],
  write: ["edit"],
  bash: ["bash"],
  powershell: ["bash"],
  grep: ["grep"],
  find: ["glob"],
  ls: ["list"],
};
const ONLY_IN_OPENCODE = /^(?:task|todo(?:write|read)|web(?:fetch|search)|codesearch|lsp|skill|question|doom_loop)$/;

function mapped(names: Names, entry: string): string[] {
  return Object.keys(names).filter((tool) => names[tool]?.some((name) => name.toLowerCase() === entry.toLowerCase()));
}

/** An empty allow list would restrict nothing. */
function only(tools: string[]): Policy {
  return tools.length ? { allow: [...new Set(tools)] } : NO_TOOLS;
}

function except(tools: string[]): Policy | undefined {
  return tools.length ? { deny: [...new Set(tools)] } : undefined;
}

function granted(list: unknown, translate: (entry: string) => string[], note: Note): string[] {
  return entriesOf(list).flatMap((entry) => {
    const tools = entry === "*" ? [entry] : translate(entry);
    const hasArguments = translate(entry.replace(/\(.*/s, "")).length > 0;
    if (!tools.length) note("changed", hasArguments ? INEXPRESSIBLE : UNMAPPED, entry);
    return tools;
  });
}

/** Pi spells an MCP tool with letters, digits and `_` alone. A server's bare name stands for all of its tools. */
function claudeTools(entry: string): string[] {
  if (!entry.startsWith("mcp__") || entry.includes("(")) return mapped(CLAUDE, entry);
  const name = entry.replace(/[^\w*]/g, "_");
  return [name.split("__").length === 2 && !name.endsWith("*") ? `${name}__*` : name];
}

export function claudePolicy({ tools, disallowedTools, permissionMode }: Fields, note: Note): Policy | undefined {
  const denied = entriesOf(disallowedTools)
    .flatMap((entry) => entry.match(/(?:\(.*?\)|\S)+/g) ?? [])
    .flatMap((entry) => {
      const name = entry.replace(/\(.*/s, "");
      const barred = name === "*" ? [name] : claudeTools(name);
      if (barred.length && name !== entry) note("changed", INEXPRESSIBLE, entry);
      return barred.includes("bash") ? SHELLS : barred;
    });
  let allowed = tools === undefined ? ["*"] : granted(tools, claudeTools, note);
  if (permissionMode === "plan") {
    note("converted", "Plan mode leaves only the tools that read.");
    allowed = READING.filter((tool) => allowed.some((pattern) => matchesPattern(pattern, tool)));
  }
  if (allowed.includes("*")) return except(denied);
  return only(
    allowed.filter((pattern) => {
      if (denied.some((denial) => matchesPattern(denial, pattern))) return false;
      const overlaps = denied.some((denial) => matchesPattern(pattern, denial));
      if (overlaps)
        note("changed", "Some of these tools are denied, so all are left out. Name those you need.", pattern);
      return !overlaps;
    }),
  );
}

export function copilotPolicy({ tools }: Fields, note: Note): Policy | undefined {
  const allowed = tools === undefined ? ["*"] : granted(tools, (entry) => mapped(COPILOT, entry), note);
  return allowed.includes("*") ? undefined : only(allowed);
}

/** Pi's own lists hold exact names, those of extensions' tools among them. */
export function piPolicy({ tools }: Fields, note: Note): Policy | undefined {
  if (tools === undefined) return undefined;
  const [exact, others] = [/^[\w-]+$/, entriesOf(tools)];
  for (const name of others) if (!exact.test(name)) note("changed", UNMAPPED, name);
  return only(others.filter((name) => exact.test(name)));
}

/** OpenCode's two maps as one list, in which the last match wins. */
function openCodeRules({ tools, permission }: Fields, note: Note): [pattern: string, verdict: unknown][] {
  const rulesIn = (key: string, map: unknown): [string, unknown][] => {
    if (isRecord(map)) return Object.entries(map);
    if (map === undefined || map === "allow" || map === "ask" || map === "deny") return map ? [["*", map]] : [];
    note("manual", "It is not a map of tools, so every tool is denied.", key);
    return [["*", "deny"]];
  };
  const switches = rulesIn("tools", tools).map(([name, isOn]): [string, unknown] => [
    ["write", "patch", "apply_patch", "multiedit"].includes(name) ? "edit" : name,
    isOn === true ? "allow" : "deny",
  ]);
  // Several names mean one switch, and it is off if any of them is.
  const lastWord = switches.filter(([name, verdict]) => name === "edit" && verdict === "deny");
  return [...switches, ...lastWord, ...rulesIn("permission", permission)];
}

export function openCodePolicy(fields: Fields, note: Note): Policy | undefined {
  const rules = openCodeRules(fields, note);
  const verdictsOf = (verdict: unknown): unknown[] => (isRecord(verdict) ? Object.values(verdict) : [verdict]);
  const allows = (verdict: unknown): boolean => verdictsOf(verdict).every((it) => it === "allow");
  const isAllowed = (name: string): boolean =>
    rules
      .filter(([pattern]) => matchesPattern(pattern, name))
      .reduce((before, [, verdict]) => allows(verdict) && (before || !isRecord(verdict) || "*" in verdict), true);
  for (const [name, verdict] of rules) {
    if (name === "external_directory") note("manual", "Pi's tools are not confined to the project's folder.", name);
    else if (!allows(verdict) && verdict !== "deny") note("changed", INEXPRESSIBLE, name);
  }

  const allowed = PI_TOOLS.filter((tool) => OPENCODE[tool]?.every(isAllowed));
  // Any other name is that of an MCP tool, as SERVER_TOOL.
  const servers = rules
    .map(([name]) => name)
    .filter((name) => !["*", "external_directory"].includes(name) && !ONLY_IN_OPENCODE.test(name))
    .filter((name) => !mapped(OPENCODE, name).length);
  if (isAllowed("*")) {
    // Where the server's name ends is unknown, so the pattern covers every reading.
    const barred = servers.filter((name) => !isAllowed(name)).map((name) => `mcp__${name.replace(/[\W_]+/g, "*")}`);
    return except([...PI_TOOLS.filter((tool) => !allowed.includes(tool)), ...barred]);
  }
  for (const name of servers.filter(isAllowed)) note("manual", "Allow this MCP tool under its name in Pi.", name);
  return only(allowed.filter((tool) => tool !== "powershell"));
}
