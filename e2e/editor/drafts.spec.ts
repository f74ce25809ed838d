import { once } from "node:events";
import { existsSync, renameSync, rmSync } from "node:fs";
import { createServer } from "node:net";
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

test("a closed tab's draft outlives another tab's save, until the user chooses", async ({ project, open }) => {
  const [closed, editor] = [await open(saying("notes", "Old.")), await open()];
  await editor.text.waitFor();
  await closed.write(closed.text, "From the closed tab.");
  await closed.page.close({ runBeforeUnload: true });
  await editor.write(editor.text, "Saved over it.");
  await editor.save();
  await editor.page.reload();
  await editor.write(editor.text, "A third.");

  await editor.click("Review");
  await expect(editor.dialog.getByRole("insertion")).toContainText("From the closed tab.");
  await editor.click("Go on with that draft");
  await expect(editor.text).toHaveText("From the closed tab.");
  await expect(editor.page.getByText("changed on disk")).toBeVisible();
  await editor.click("Review");
  await expect(editor.dialog.getByRole("insertion")).toContainText("A third.");
  await editor.click("Discard that draft");
  await expect(editor.find("button", "Review")).toBeHidden();
  expect(onDisk(project, "notes")).toEqual(saying("notes", "Saved over it."));
});

test("a draft that an earlier release kept is opened", async ({ project, open }) => {
  const file = project.writeStack(saying("notes", "Old."));
  const editor = await open();
  const { revision } = await (await project.connect()).stacks.get.query({ id: "notes" });
  const kept = JSON.stringify({ text: JSON.stringify(saying("notes", "Kept.")), revision });
  await editor.page.evaluate((entry) => localStorage.setItem(entry.key, entry.kept), { key: `draft:${file}`, kept });
  await editor.page.reload();
  await expect(editor.text).toHaveText("Kept.");
  await editor.save();
  expect(onDisk(project, "notes")).toEqual(saying("notes", "Kept."));
});

test("Restore asks before it drops edits, and a double click restores once", async ({ project, open }) => {
  const editor = await open(saying("notes", "Old."));
  await editor.write(editor.text, "New.");
  await editor.save();
  await editor.tab("Versions");
  const restore = editor.find("button", "Restore");
  await restore.dblclick({ delay: 200 });
  await expect(editor.preview).toContainText("Old.");
  await expect(restore).toBeDisabled();
  expect(onDisk(project, "notes")).toEqual(saying("notes", "Old."));

  await editor.tab("Items");
  await editor.write(editor.text, "Unsaved.");
  await editor.tab("Versions");
  await restore.click();
  await editor.click("Cancel");
  await expect(editor.preview).toContainText("Unsaved.");
  await restore.click();
  await editor.click("Drop them and restore");
  await expect(editor.preview).toContainText("New.");
  await editor.click("Undo");
  await expect(editor.preview).toContainText("Unsaved.");
});

test("Undo never takes back a change on disk unnoticed", async ({ project, open }) => {
  const editor = await open(saying("notes", "One."));
  await editor.text.waitFor();
  project.writeStack(saying("notes", "Two."));
  await expect(editor.text).toHaveText("Two.");
  await editor.write(editor.text, "Mine.");
  for (let step = 0; step < 2; step++) await editor.page.keyboard.press("ControlOrMeta+z");
  await expect(editor.text).toHaveText("Two.");
  await expect(editor.state).toHaveText("Saved");

  await editor.write(editor.text, "Mine.");
  project.writeStack(saying("notes", "Three."));
  await editor.click("Compare");
  await editor.click("Use the version on disk");
  await editor.click("Undo");
  await editor.click("Save");
  await expect(editor.dialog.getByRole("deletion")).toContainText("Three.");
});

test("a deleted stack's draft is only offered to a new stack of its id", async ({ open }) => {
  const editor = await open();
  const create = async () => {
    await editor.click("New");
    await editor.field("Start from").selectOption("translator");
    await editor.click("Create");
  };
  await create();
  await editor.write(editor.text, "From the first.");
  await editor.menu("More actions", "Delete stack");
  await editor.dialog.getByRole("button", { name: "Delete" }).click();
  await editor.page.getByText("This stack has an unsaved draft").waitFor();
  await create();
  await expect(editor.state).toHaveText("Saved");
  await expect(editor.text).not.toContainText("From the first.");
  await editor.click("Review");
  await expect(editor.dialog).toContainText("From the first.");
});

test("drafts follow files that are renamed on disk", async ({ project, open }) => {
  const files = ["first", "second"].map((id) => project.writeStack(saying(id, "Old.")));
  const editor = await open();
  await editor.write(editor.text, "First draft.");
  await editor.openStack("second");
  await editor.write(editor.text, "Second draft.");
  for (const file of files) renameSync(file, file.replace(/\.json$/, " moved.json"));
  await editor.click(/project:second/);
  await editor.page.getByText("second moved.json").waitFor();
  await editor.save();
  await editor.openStack("first");
  await editor.save();
  expect(["first", "second"].map((id) => onDisk(project, `${id} moved`).items[0].content)).toEqual([
    "First draft.",
    "Second draft.",
  ]);
});

test(
  "a tab from an old link reconnects when the link that already works is opened",
  { tag: "@outage" },
  async ({ project, open }) => {
    const oldLink = await editorUrl(project);
    await (await project.connect()).editor.restart.mutate();
    await (await open(saying("notes", "Hi."))).text.waitFor();
    const late = await open();
    await late.page.goto("about:blank");
    await late.page.goto(oldLink);
    await expect(late.dialog).toContainText("This link has expired");
    await open();
    await expect(late.text).toHaveText("Hi.");
    await expect(late.dialog).toBeHidden();
  },
);

test(
  "a port that has changed is named, in the tab and with the new link",
  { tag: "@outage" },
  async ({ project, open }) => {
    const editor = await open(saying("notes", "Hi."));
    const { port } = new URL(editor.page.url());
    const forge = await project.connect();
    await editor.text.waitFor();
    await forge.editor.stop.mutate();
    await expect(editor.dialog).toContainText(`another port than ${port}`);
    const squatter = createServer((socket) => socket.destroy()).listen(Number(port), "127.0.0.1");
    await once(squatter, "listening");
    const { warning } = await forge.editor.open.mutate().finally(() => squatter.close());
    expect(warning).toContain(`The port has changed. Open tabs and unsaved drafts stay with port ${port}.`);
  },
);

test(
  "a save says that the daemon is paused, and that it was cut off",
  { tag: "@outage" },
  async ({ project, open }) => {
    const editor = await open(saying("notes", "Old."));
    await editor.write(editor.text, "Unsaved.");
    process.kill(project.daemon!.pid, "SIGSTOP");
    await editor.click("Save");
    await expect(editor.state).toHaveText("Saving…");
    await expect(editor.page.getByText("has not answered yet")).toBeVisible();
    await project.killDaemon();
    await expect(editor.toast).toContainText("broke before the daemon confirmed the save");

    await open();
    await expect(editor.toast).toBeHidden();
    await editor.save();
  },
);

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
