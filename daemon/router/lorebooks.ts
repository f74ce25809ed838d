import * as z from "zod";
import { ForgeError } from "../../shared/errors.ts";
import { quote } from "../../shared/text.ts";
import { isInside } from "../lifecycle/paths.ts";
import { checkFileSize, decodeText, readBytes } from "../store/files.ts";
import { booksOf, withChanges } from "../store/lorebooks.ts";
import { requireLoaded } from "../store/resolve.ts";
import { jsonObject, procedure, router, selector, trustedProcedure } from "./trpc.ts";

export const lorebooksRouter = router({
  /** The books of a saved stack, inherited ones included, each with its file's text. */
  list: procedure.input(z.object({ id: selector })).query(({ ctx, input }) => {
    const { whole } = requireLoaded(ctx.library.get(input.id, ctx.caller).resolution);
    return [...booksOf(whole?.parts ?? [])].map(([name, file]) => ({ name, file, text: whole?.texts[file] ?? "" }));
  }),

  /** `changes` has, by uid, the fields to set, or null to delete the entry. Returns the uids that `added` got. */
  edit: trustedProcedure
    .input(
      z.object({
        id: selector,
        name: z.string(),
        changes: z.record(z.string(), jsonObject.nullable()).default({}),
        added: z.array(jsonObject).default([]),
      }),
    )
    .mutation(({ ctx, input: { id, name, changes, added } }) => {
      const entry = ctx.library.get(id, ctx.caller);
      const file = booksOf(requireLoaded(entry.resolution).whole?.parts ?? []).get(name);
      if (!file) throw new ForgeError("NOT_FOUND", `The stack has no lorebook ${quote(name)}.`);
      const scope = (["project", "global"] as const).find((it) =>
        ctx.paths.forgeFolders[it].some((dir) => isInside(dir, file)),
      );
      if (!scope) throw new ForgeError("FORBIDDEN", `${file} belongs to a package. Import a copy to change it.`);
      const { text, uids } = withChanges(decodeText(readBytes(file)), file, changes, added);
      checkFileSize(Buffer.byteLength(text));
      ctx.revisions.record(entry.selector, entry);
      ctx.writer.writeFile(scope, file, text);
      ctx.library.invalidate(file);
      ctx.library.refresh();
      return { uids };
    }),
});
