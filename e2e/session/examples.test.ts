import { globSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describe, expect } from "vitest";
import type { Preview } from "../../shared/preview.ts";
import { asPreviewed, asSent, type Reading } from "../support/comparison.ts";
import { ROOT } from "../support/project.ts";
import { API_NAMES } from "../support/provider.ts";
import { example as shipped } from "../support/stacks.ts";
import { test } from "./test.ts";

const EXAMPLES = globSync("examples/**/*-prompt-stack.json", { cwd: ROOT }).sort();
const READ = { name: "read", args: { path: "notes.txt" } };

/** Some examples print the time or the machine's load, which move on between a preview and its request. */
function withoutFigures(reading: Reading): unknown {
  return JSON.parse(JSON.stringify(reading), (_key, value) =>
    typeof value === "string" ? value.replace(/\d+/g, "0") : value,
  );
}

describe.each(EXAMPLES)("%s", (example) => {
  test("goes through tool loops on every API, each request valid and equal to its preview", async ({
    project,
    start,
  }) => {
    const stack = JSON.parse(readFileSync(join(ROOT, example), "utf8"));
    project.writeStack(stack);
    if (stack.extends) project.writeStack(shipped(stack.extends));
    for (const module of globSync(join(ROOT, dirname(example), "*.ts"))) {
      project.write(`~/.pi/forge/extensions/${basename(module)}`, readFileSync(module));
    }
    project.write("AGENTS.md", "Indent with tabs.");
    project.write("notes.txt", "The token is sk-0123456789abcdefghij.");

    for (const api of API_NAMES) {
      const pi = await start({ api, model: { reasoning: true }, flags: { stack: stack.id } });
      for (const message of ["Read the notes.", "And once more?"]) {
        const during: Preview[] = [];
        project.provider.onRequest = async () => during.push(await pi.preview({ running: true }));
        project.provider.willReply(
          { thinking: "Where are they?", calls: [READ, READ] },
          { thinking: "Once more.", text: "Checking.", call: READ },
          { thinking: "That is all.", text: "Done." },
        );
        const before = await pi.preview(message);
        const requests = await pi.turn(message);

        expect(
          requests.map(({ refusals }) => refusals),
          api,
        ).toEqual([[], [], []]);
        expect(
          during.map((preview) => asPreviewed(preview, api)),
          api,
        ).toEqual(requests.map(asSent));
        expect(withoutFigures(asPreviewed(before, api)), api).toEqual(withoutFigures(asSent(requests[0]!)));
      }
      expect([pi.status, pi.errors]).toEqual([`stack: ${stack.id}`, []]);
    }
  });
});
