import { ForgeError } from "../../shared/errors.ts";
import { secretsText } from "../../shared/secrets.ts";
import { quote } from "../../shared/text.ts";
import type { CommandParts, Subcommands } from "./command.ts";

const UNMASKED = 'No secrets are masked. "secrets": {} in the active stack, or in a layer, switches that on.';

async function show({ selection, secrets }: CommandParts): Promise<string> {
  const stack = await selection.resolve();
  const settings = secrets.settingsUnder(stack);
  if (!settings) return stack?.secrets ? "Masking is lifted here. /preset secrets on brings it back." : UNMASKED;
  const counts = await secrets.count(settings);
  return [
    stack?.secrets ? "Secrets are masked." : "Secrets stay masked in this conversation, until /preset secrets off.",
    counts.length ? secretsText(counts) : "None has been found so far.",
  ].join("\n");
}

async function lift({ host: { ctx }, selection, secrets }: CommandParts): Promise<string> {
  const stack = selection.isKnown ? selection.stack : await selection.resolve();
  if (!secrets.settingsUnder(stack)) return "No secrets are masked.";
  if (!ctx.hasUI)
    throw new ForgeError("FORBIDDEN", "Masking is lifted only after asking, so do it in an interactive Pi.");
  const question = "The next request sends the real values of all secrets in this conversation to the provider.";
  if (!(await ctx.ui.confirm("Stop masking secrets?", question))) return "Secrets stay masked.";
  secrets.lift(stack);
  return "Masking is lifted in this conversation, until /preset secrets on or a switch of stack.";
}

export const SECRETS_COMMANDS: Subcommands = {
  secrets: {
    usage: "[off|on]",
    description: "List the masked secrets, or lift the masking",
    completions: ["off", "on"],
    run(parts, [word]) {
      if (word === "off") return lift(parts);
      if (word === "on") parts.secrets.resume();
      else if (word) throw new ForgeError("BAD_REQUEST", `${quote(word)} is not understood. Use off, on or nothing.`);
      return show(parts);
    },
  },
};
