/** A bundle of its own, so that only a thread that looks for credentials has to load it. */
import { lintSource } from "@secretlint/core";
import { secretLintProfiler } from "@secretlint/profiler";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";

const PREFIX = "@secretlint/secretlint-rule-";
/** The first lets a comment in the text switch detection off. The second gives ranges that miss the key. */
const LEFT_OUT = ["filter-comments", "aws"].map((name) => PREFIX + name);

const config = { rules: rules.map((rule) => ({ id: rule.meta.id, rule })).filter(({ id }) => !LEFT_OUT.includes(id)) };

// It would keep a record of every scan for as long as the process lives.
secretLintProfiler.setEnabled(false);

export async function scan(content: string): Promise<{ kind: string; start: number; end: number }[]> {
  const { messages } = await lintSource({
    source: { content, filePath: "text", contentType: "text" },
    options: { config, noPhysicFilePath: true },
  });
  return messages.map(({ ruleId, range: [start, end] }) => ({ kind: ruleId.slice(PREFIX.length), start, end }));
}
