import { join } from "node:path";
import { expect } from "@playwright/test";
import { saying } from "../support/stacks.ts";
import { onDisk, test } from "./test.ts";

test("a folder's agents become stacks, and its rules join the open one", async ({ project, open }) => {
  project.write(".claude/agents/pilot.md", "---\nname: pilot\ntools: Read, WebFetch\n---\nSteer.");
  project.write(".claude/agents/mate.md", "---\nname: mate\nmodel: sonnet\n---\nHelp.");
  project.write(".claude/rules/sql.md", "---\npaths: db/**\n---\nName each index.");
  const editor = await open(saying("notes", "Mine."));
  await editor.text.waitFor();
  const [chooser] = await Promise.all([
    editor.page.waitForEvent("filechooser"),
    editor.click("Take agents and rules from a folder"),
  ]);
  await chooser.setFiles(join(project.dir, ".claude"));

  const report = editor.find("group", "Import report");
  await expect(report).toContainText("mate: sonnet");
  await expect(report).toContainText("Claude Code rule");
  await expect(editor.field("Add the rules to")).toHaveValue("project:notes");
  await editor.dialog.getByRole("button", { name: "Import" }).click();
  await editor.page.getByText("Imported mate, pilot, notes.").waitFor();

  expect(onDisk(project, "pilot")).toMatchObject({ tools: { allow: ["read"] } });
  expect(onDisk(project, "notes").items.at(-1)).toMatchObject({
    file: "../../../.claude/rules/sql.md",
    when: { files: ["db/**"] },
  });
});
