import * as fc from "fast-check";
import { expect, test } from "vitest";
import { RewrittenText } from "../../../../daemon/compiler/regex/rewritten-text.ts";
import { SEEDED } from "../../../support/properties.ts";

test("a rewritten part crosses to another thread as its whole new text, whatever it shares with the old", async () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "😀", "😁"), maxLength: 6 });
  await fc.assert(
    fc.property(text, text, (before, after) => {
      const sent = structuredClone(new RewrittenText({ text: before }, after));
      expect(sent).toStrictEqual({ type: "text", chars: after.length, text: after });
    }),
    SEEDED,
  );
});
