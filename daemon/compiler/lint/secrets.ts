import type { Finding, Level } from "../../../shared/diagnostics.ts";
import { errorText } from "../../../shared/errors.ts";
import type { JsonPath } from "../../../shared/json.ts";
import type { SecretSettings } from "../../../shared/secrets-schema.ts";

export function checkSecrets({ secrets }: { secrets?: SecretSettings }): Finding[] {
  if (!secrets) return [];
  const findings: Finding[] = [];
  const report = (level: Level, code: string, path: JsonPath, message: string): void =>
    void findings.push({ level, code, path: ["secrets", ...path], message });
  const { files, env, detect, patterns = [], allow = [], restoreIn = [] } = secrets;
  for (const [index, pattern] of patterns.entries()) {
    try {
      new RegExp(pattern);
    } catch (error) {
      report("error", "invalid-regex", ["patterns", index], `${errorText(error)}.`);
    }
  }
  if (files === false && env === false && detect === false && !patterns.length)
    report("warning", "secrets-unused", [], "masks nothing. Switch on files, env or detect, or add a pattern.");
  if (allow.includes("*"))
    report(
      "warning",
      "secrets-unused",
      ["allow", allow.indexOf("*")],
      "exempts every secret. Name those that may be sent.",
    );
  if (restoreIn.includes("*")) {
    const message = "gives the real values to every tool, also to those that send them elsewhere. Name the tools.";
    report("warning", "secrets-restored-everywhere", ["restoreIn", restoreIn.indexOf("*")], message);
  }
  return findings;
}
