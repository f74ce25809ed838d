import { readdirSync } from "node:fs";
import { expect } from "@playwright/test";
import { saying } from "../support/stacks.ts";
import { onDisk, startPi, test } from "./test.ts";

const FOLDER = ".pi/forge/prompt-stacks";

test("the file, the versions, the draft and a running Pi follow a rename", async ({ project, open }) => {
  project.writeStack(saying("notes", "First."));
  const [editor, pi] = await Promise.all([open(), startPi(project, "main", "--stack", "notes")]);
  expect((await pi.ask("Hello")).system).toBe("First.");
  await editor.write(editor.text, "Second.");
  await editor.menu("More actions", "Rename");
  await editor.field("New id").fill("diary");
  await editor.click("Rename");
  await expect(editor.find("button", /project:diary/)).toBeFocused();
  await editor.save();
  expect(onDisk(project, "diary")).toEqual(saying("diary", "Second."));
  expect((await pi.ask("Again")).system).toBe("Second.");

  await editor.tab("JSON");
  await editor.write(editor.json, JSON.stringify(saying("journal", "Third.")));
  await editor.save();
  expect((await pi.ask("Once more")).system).toBe("Third.");
  await expect(editor.library.getByRole("listitem")).toHaveText([/journal.*1 Pi/s]);

  await editor.tab("Versions");
  await editor.find("list", "Versions").getByRole("button").last().click();
  await expect(editor.page.getByRole("insertion").filter({ hasText: "First." })).toBeVisible();
  await editor.click("Restore");
  await expect(editor.preview).toContainText("First.");
  expect(readdirSync(project.path(FOLDER))).toEqual(["journal.json"]);
  expect(onDisk(project, "journal")).toEqual(saying("journal", "First."));
});

test("a draft on the shelf and a resumed Pi follow a rename on the command line", async ({ project, open }) => {
  const editor = await open(saying("notes", "Old."), saying("other", "Other."));
  const pi = await startPi(project, "main", "--stack", "notes");
  await pi.turn("Hello");
  await pi.quit();
  await editor.write(editor.text, "New.");
  await editor.openStack("other");
  expect(await project.cli("rename", "notes", "diary")).toMatchObject({ code: 0 });
  await editor.openStack("diary");
  await editor.save();
  expect(onDisk(project, "diary")).toEqual(saying("diary", "New."));
  expect((await (await startPi(project, "main", "--continue")).ask("Again")).system).toBe("New.");
});

test("a stack comes back to its own file, from Deleted and from the command line", async ({ project, open }) => {
  project.write(`${FOLDER}/default.json`, saying("mine", "Old."));
  const editor = await open();
  await editor.menu("More actions", "Delete stack");
  await editor.dialog.getByRole("button", { name: "Delete" }).click();
  await expect(editor.find("heading", "project:mine")).toBeFocused();
  await editor.click("Restore");
  await editor.text.waitFor();
  expect(readdirSync(project.path(FOLDER))).toEqual(["default.json"]);

  await project.cli("fork", "mine", "copy");
  expect((await project.cli("delete", "mine")).stdout).toContain("pi-forge restore project:mine");
  expect(readdirSync(project.path(FOLDER))).toEqual(["copy.json"]);
  await project.cli("restore", "mine");
  project.write(`${FOLDER}/default.json`, saying("mine", "New."));
  const { code, stderr } = await project.cli("restore", "mine");
  expect([code, onDisk(project, "default")]).toEqual([1, saying("mine", "New.")]);
  await project.cli("restore", "mine", stderr.trim().split("\n").at(-1)!.slice(0, 8));
  expect(onDisk(project, "default")).toEqual(saying("mine", "Old."));
});
