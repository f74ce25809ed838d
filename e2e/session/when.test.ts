import { expect } from "vitest";
import { asPreviewed, asSent } from "../support/comparison.ts";
import { API_NAMES, type Received } from "../support/provider.ts";
import { block, history } from "../support/stacks.ts";
import { test } from "./test.ts";

const when = (id: string, ...files: string[]) => ({ ...block(id, `RULE ${id}`, "user"), when: { files } });
const stackOf = (context: object, ...items: object[]) => ({ id: "default", mode: "append", context, items });
const SQL = when("sql", "**/*.{sql,prisma}");
const read = (path: string) => ({ name: "read", args: { path } });
const outline = (request: Received | undefined) =>
  request?.messages.map(({ role, text }) => (text.startsWith("RULE") ? text : role)).join(" ");

test.beforeEach(({ project }) => {
  for (const file of ["db/schema.sql", "notes.txt"]) project.write(file, "text");
});

test.for(API_NAMES.flatMap((api) => ["keep-layout", "natural"].map((followUps) => [api, followUps] as const)))(
  "a block comes once, after the results, and each request extends the last, on %s with %s follow-ups",
  async ([api, followUps], { project, start }) => {
    const regex = { rules: [{ id: "loud", stage: "compiled", pattern: "RULE db", replace: "RULE DB" }] };
    const context = { followUps, mergeConsecutiveRoles: true };
    project.writeStack({ ...stackOf(context, SQL, when("db", "db/"), history()), regex });
    const pi = await start({ api, model: { reasoning: true } });
    project.provider.willReply(
      { call: read("notes.txt") },
      { thinking: "Hm.", calls: [read(project.path("db/schema.sql")), read("notes.txt")] },
      { call: read("db/schema.sql") },
    );
    await pi.turn("one");
    const preview = await pi.preview("two");
    project.provider.willReply({ call: read("db/schema.sql") });
    expect(asSent(await pi.ask("two"))).toEqual(asPreviewed(preview, api));

    const { requests, last } = project.provider;
    expect(requests.map(({ raw }) => raw.match(/RULE \w+/g)?.length ?? 0)).toEqual([0, 0, 2, 2, 2, 2]);
    expect(requests[2]!.raw).toMatch(/RULE sql.*RULE DB/);
    expect(requests[2]!.messages.at(-1)?.text).toContain("RULE DB");
    for (const [index, { payload, refusals }] of requests.slice(1).entries()) {
      const before = requests[index]!.payload.messages;
      expect([payload.messages.slice(0, before.length), refusals]).toEqual([before, []]);
    }
    expect([last.staleThinking, pi.notices]).toEqual([[], ""]);
  },
);

test("it stays across a retry, a daemon kill, a resume and a fork, and returns after compaction", async ({
  project,
  start,
}) => {
  project.writeStack(stackOf({ followUps: "keep-layout" }, SQL));
  const first = await start();
  const write = { name: "write", args: { path: "@./new.prisma", content: "x" } };
  project.provider.willReply({ call: write }, { status: 503, meanwhile: () => project.killDaemon() });
  expect(outline((await first.turn("one")).at(-1))).toBe("user assistant tool RULE sql");
  await first.quit();

  const pi = await start({ file: first.session.sessionFile });
  expect(outline(await pi.ask("two"))).toBe("user assistant tool RULE sql assistant user");
  await pi.runtime.fork(pi.session.getUserMessagesForForking()[1]!.entryId);
  expect(outline(await pi.ask("other"))).toBe("user assistant tool RULE sql assistant user");
  await pi.session.compact();
  project.provider.willReply({ call: read("db/schema.sql") });
  const [before, after] = await pi.turn("three");
  expect(outline(before)).not.toContain("RULE");
  expect(outline(after)).toMatch(/^[a-z ]+ tool RULE sql$/);
});

test("it returns when a window has dropped it, and ignores files outside the project", async ({ project, start }) => {
  project.writeStack(stackOf({ followUps: "keep-layout" }, history({ maxMessages: 1 }), SQL));
  const pi = await start();
  for (const path of ["db/schema.sql", "db/schema.sql", project.write("~/other.sql", "text")]) {
    project.provider.willReply({ call: read(path) });
    await pi.turn("go");
  }
  expect(project.provider.requests.map(({ raw }) => raw.split("RULE").length - 1)).toEqual([0, 1, 0, 1, 0, 0]);
});

test("a path can be tried in Pi and on the command line, and diff shows what no sample request does", async ({
  project,
  start,
}) => {
  project.writeStack(stackOf({}, SQL));
  const settings = { model: "a/b", sampling: { topK: 3 }, compaction: { instructions: "Dates." } };
  project.writeStack({ ...stackOf({}, when("sql", "*.sql")), ...settings, id: "other" });
  const pi = await start();
  expect(await pi.command("/preset preview --path @db/schema.sql")).toContain("RULE sql");
  expect(await pi.command("/preset preview default --path notes.txt")).not.toContain("RULE sql");
  expect((await project.cli("preview", "other", "--path", "a.sql")).stdout).toMatch(/RULE sql[^]*model +a\/b/);
  const { stdout } = await project.cli("diff", "default", "other");
  expect(stdout.match(/^[+-]\w.*/gm)).toEqual([
    "+model: a/b",
    "+sampling.topK: 3",
    '+compaction.instructions: "Dates."',
    '-sql.when: {"files":["**/*.{sql,prisma}"]}',
    '+sql.when: {"files":["*.sql"]}',
  ]);
});
