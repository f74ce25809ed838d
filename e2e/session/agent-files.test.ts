import { expect } from "vitest";
import { test } from "./test.ts";

test("an imported agent and its imported rules shape the request, and follow their sources", async ({
  project,
  start,
}) => {
  const agent = (text: string) =>
    `---\nname: pilot\ndescription: Use when: lost\ntools: Read, Bash(git log:*)\n---\n${text}`;
  project.write(".claude/agents/pilot.md", agent("Steer by ${{ stars }}."));
  project.write(".cursor/rules/always.mdc", "---\nalwaysApply: true\n---\nLog each tack.");
  project.write(".cursor/rules/sql.mdc", "---\nglobs: *.{sql,prisma}\n---\nName each index.");
  project.write("db/schema.sql", "text");
  const pi = await start();
  expect(await pi.command("/preset import .claude")).toContain("1 stack (pilot)");
  expect(await pi.command("/preset import @.cursor/rules --into pilot")).toContain('2 rules into "pilot"');
  await pi.command("/preset use pilot");

  project.provider.willReply({ call: { name: "read", args: { path: "db/schema.sql" } } });
  const [first, second] = await pi.turn("Hello");
  expect(first!.system).toMatch(/^Steer by \$\{\{ stars \}\}\.[^]*Log each tack\.$/);
  expect(first!.tools).toEqual(["read"]);
  expect(JSON.stringify(first!.body)).not.toContain("Name each index.");
  expect(second!.messages.at(-1)).toMatchObject({ role: "user", text: "Name each index." });

  project.write(".claude/agents/pilot.md", agent("Steer by the coast."));
  expect((await pi.ask("Again")).system).toMatch(/^Steer by the coast\./);
  expect((await project.cli("validate", "--strict")).code).toBe(0);
});
