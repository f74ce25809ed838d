import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { ForgeError } from "../../shared/errors.ts";
import { formatJson, rewriteJsonc } from "../../shared/jsonc-edit.ts";
import { meansNoStack, NO_STACK, parseSelector, PROFILE_PREFIX } from "../../shared/selector.ts";
import { quote } from "../../shared/text.ts";
import { PROFILE_FOLDER } from "../lifecycle/paths.ts";
import { PROFILE_HEADING } from "./profile.ts";
import type { Store } from "./store.ts";
import { requireValidId } from "./writer.ts";

interface NewProfile {
  selector: string;
  model: { provider: string; id: string };
  thinkingLevel: string;
  /** A selector with its scope. */
  stack?: string;
  overwrite?: boolean;
}

/** Returns the file. One that is replaced keeps its comments, its labels and `autoActivate`. */
export function saveProfile(
  { library, writer }: Store,
  { selector, stack = NO_STACK, overwrite, ...settings }: NewProfile,
): string {
  const { scope = "project", id } = parseSelector(selector);
  const under = parseSelector(stack);
  requireValidId(id);
  if (scope === "global" && under.scope === "project")
    throw new ForgeError("BAD_REQUEST", "A global profile cannot use a project's stack. Fork that to global:ID first.");
  const promptStack = meansNoStack(stack) ? null : under.scope === scope ? under.id : stack;

  const known = library.find(`${scope}:${PROFILE_PREFIX}${id}`, { trusted: true });
  if (known && !overwrite)
    throw new ForgeError("CONFLICT", `The profile ${quote(id)} exists. --overwrite replaces it.`);
  const { document } = known?.version ?? {};
  const earlier = known?.version.shape && (document?.value as object);
  const profile = { ...PROFILE_HEADING, id, name: id, ...earlier, ...settings, promptStack };
  const text = earlier && document ? rewriteJsonc(document.text, profile) : formatJson(profile);
  if (known) return writer.save(known.selector, text, known.version.revision).version.file;

  const file = join(writer.folder(scope), "..", PROFILE_FOLDER, `${id}.json`);
  if (existsSync(file)) throw new ForgeError("CONFLICT", `${basename(file)} holds another profile. Choose another id.`);
  writer.writeFile(scope, file, text);
  library.refresh();
  return file;
}
