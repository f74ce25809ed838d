import type { Finding, Level } from "../../../shared/diagnostics.ts";
import type { JsonPath } from "../../../shared/json.ts";
import type { Item } from "../../../shared/stack-schema.ts";
import { quote } from "../../../shared/text.ts";
import { isSlot } from "../items.ts";

const LONGEST_GLOB = 1000;

function faultOf(glob: string): string | undefined {
  if (/^!?(\.\.\/|~\/|[a-z]:[\\/])/i.test(glob)) return "lies outside the project, so it matches nothing";
  if (/\\[\w*]/.test(glob)) return "has a backslash. Write / between folders";
  if (glob.split("{").length !== glob.split("}").length) return "has a brace without its partner";
  return glob.replace(/\{.*\}/, "").includes(",") ? "is read as one glob. Give each its own entry" : undefined;
}

export function checkWhen(item: Item, index: number): Finding[] {
  if (!item.when) return [];
  const findings: Finding[] = [];
  const report = (level: Level, code: string, path: JsonPath, message: string): void =>
    void findings.push({ level, code, path: ["items", index, ...path], message });
  if (item.role === "system" || item.role === "assistant" || isSlot(item, "chat-history")) {
    report("error", "when-misplaced", ["when"], 'sends a message after tool results. Give the item the role "user".');
  }
  for (const field of ["depth", "greeting"] as const) {
    if (item[field] !== undefined && item[field] !== false)
      report("warning", "no-effect", [field], 'has no effect, since "when" decides where the message stands.');
  }
  const { files } = item.when;
  if (files.every((glob) => glob.startsWith("!"))) {
    report("warning", "glob-matches-nothing", ["when", "files"], 'only excludes. Add "**" for all other files.');
  }
  for (const [at, glob] of files.entries()) {
    const path = ["when", "files", at];
    if (glob.length > LONGEST_GLOB) report("error", "glob-too-long", path, `has over ${LONGEST_GLOB} characters.`);
    else if (faultOf(glob)) report("warning", "suspect-glob", path, `${quote(glob)} ${faultOf(glob)}.`);
  }
  return findings;
}
