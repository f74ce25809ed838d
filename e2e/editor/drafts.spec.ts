import { existsSync, rmSync } from "node:fs";
import { expect } from "@playwright/test";
import { saying } from "../support/stacks.ts";
import { downloaded, editorUrl, onDisk, test } from "./test.ts";

test("a change on disk shows at once, and a draft outlives a reload and its tab", async ({ project, open }) => {
  const editor = await open(saying("notes", "One."), saying("other", "Other."));
  await expect(editor.text).toHaveText("One.");
  project.writeStack(saying("notes", "Two."));
  await expect(editor.text).toHaveText("Two.");

  await editor.write(editor.text, "Three.");
  await editor.page.reload();
  await expect(editor.text).toHaveText("Three.");
  await editor.openStack("other");
  await expect(editor.library.getByRole("img", { name: "Unsaved changes" })).toBeVisible();
  await editor.page.close();

  const next = await open();
  await expect(next.text).toHaveText("Three.");
  await next.menu("More actions", "Discard changes");
  await expect(next.text).toHaveText("Two.");
});

test("of two tabs that edit one stack, the later must choose a version", async ({ project, open }) => {
  const [first, second] = [await open(saying("notes", "Old.")), await open()];
  await second.text.waitFor();
  const collide = async (theirs: string, mine: string): Promise<void> => {
    await second.write(second.text, mine);
    await first.write(first.text, theirs);
    await first.save();
    await second.click("Save");
    await expect(second.dialog.getByRole("deletion")).toContainText(theirs);
    await expect(second.dialog.getByRole("insertion")).toContainText(mine);
    expect(project.readStack("notes")).toContain(theirs);
  };

  await collide("Apples.", "Pears.");
  await second.click("Save my draft over it");
  await expect(first.text).toHaveText("Pears.");

  await collide("Plums.", "Figs.");
  await second.click("Use the version on disk");
  await expect(second.text).toHaveText("Plums.");
  await second.click("Undo");
  await expect(second.text).toHaveText("Figs.");
});

test("an earlier version and a deleted stack are restored", async ({ project, open }) => {
  const file = project.writeStack(saying("notes", "Old."));
  const editor = await open();
  await editor.write(editor.text, "New.");
  await editor.save();
  await editor.tab("Versions");
  await expect(editor.page.getByRole("insertion")).toContainText("Old.");
  await editor.click("Restore");
  await expect(editor.preview).toContainText("Old.");

  await editor.menu("More actions", "Delete stack");
  await editor.dialog.getByRole("button", { name: "Delete" }).click();
  await editor.find("region", "Deleted").waitFor();
  expect(existsSync(file)).toBe(false);
  await editor.click("Restore");
  await expect(editor.preview).toContainText("Old.");
  expect(onDisk(project, "notes")).toEqual(saying("notes", "Old."));

  await editor.tab("Items");
  await editor.write(editor.text, "Rescued.");
  rmSync(file);
  await editor.page.getByText("file was deleted").waitFor();
  await editor.save();
  expect(onDisk(project, "notes")).toEqual(saying("notes", "Rescued."));
});

test("the delete dialog stays with its stack when that vanishes behind it", async ({ project, open }) => {
  const file = project.writeStack(saying("first", "One."));
  const editor = await open(saying("second", "Two."));
  await editor.menu("More actions", "Delete stack");
  rmSync(file);
  await expect(editor.page).toHaveTitle("second · pi-forge");
  await editor.dialog.getByRole("button", { name: "Delete" }).click();
  await expect(editor.dialog.getByRole("alert")).toContainText("first");
  expect(onDisk(project, "second")).toEqual(saying("second", "Two."));
});

test("tabs say how to reach a killed daemon, and keep their drafts", { tag: "@outage" }, async ({ project, open }) => {
  const editor = await open(saying("notes", "Old."));
  await editor.write(editor.text, "Unsaved.");
  await project.killDaemon();
  await expect(editor.dialog).toContainText(/not running.*\/preset ui/s);
  expect(await downloaded(editor.page, () => editor.click("Download the draft"))).toContain("Unsaved.");

  await editorUrl(project);
  await expect(editor.dialog).toContainText("This link has expired");
  const fresh = await open();
  await expect(fresh.text).toHaveText("Unsaved.");
  await expect(editor.dialog).toBeHidden();

  const { url } = await (await project.connect()).editor.restart.mutate();
  await expect(editor.dialog).toContainText("This link has expired");
  await editor.page.goto(url);
  await expect(editor.dialog).toBeHidden();
  await editor.save();
  expect(onDisk(project, "notes")).toEqual(saying("notes", "Unsaved."));
  await expect(fresh.page.getByRole("banner")).toContainText("Saved");
});
