import { expect } from "@playwright/test";
import { block, saying } from "../support/stacks.ts";
import { downloaded, onDisk, test } from "./test.ts";

const FILE = ".pi/forge/prompt-stacks/notes.json";
const HAND_WRITTEN = `\uFEFF{
  // Shown in lists.
  "name": "Notes", // keep it short
  "schemaVersion": 2,
  "id": "notes",
  "parameters": {
    "tone": "dry", // or warm
    "length": 3,
  },
  "context": { "mergeConsecutiveRoles": false, },
  "tools": {
    "deny": ["bash",], // for now
    "initial": ["read"],
  },
  "regex": { "rules": [
    { "id": "digits", "stage": "history", "pattern": "\\\\d+", /* all of them */ "replace": "", },
  ], },
  "items": [
    // --- Voice ---
    // { "kind": "block", "id": "retired" },
    { "kind": "block", "id": "first", "role": "system", "content": "One.", },
    { "kind": "block", "id": "second", "role": "system", "content": "Two.", },
  ],
}
`.replaceAll("\n", "\r\n");

test("a save changes only what was edited, whatever the way there", async ({ project, open }) => {
  project.write(FILE, HAND_WRITTEN);
  const editor = await open();
  const retype = async (label: string, ...texts: string[]) => {
    for (const text of texts) {
      await editor.field(label).first().fill(text);
      await editor.pause();
    }
  };
  const clickTwice = async (label: string) => {
    await editor.field(label).click();
    await editor.pause();
    await editor.field(label).click();
  };
  await clickTwice("Enable second");
  await editor.tab("Context");
  await clickTwice("Merge neighbouring messages");
  await editor.field("Tool follow-ups").selectOption("keep-layout");
  await editor.field("Tool follow-ups").selectOption("natural");
  await editor.tab("Policy");
  for (const mode of ["Allow only", "Deny"]) {
    await editor.find("region", "Tools").getByRole("radio", { name: mode }).click();
    await editor.pause();
  }
  await editor.tab("Regex");
  await retype("Replacement", "#", "");
  await expect(editor.state).toHaveText("Saved");

  await retype("Pattern", "", "x");
  await editor.tab("Policy");
  await editor.find("region", "Tools").getByRole("radio", { name: "Allow only" }).click();
  await editor.addChip("Allowed patterns", "read");
  await editor.tab("Parameters");
  await retype("Name", "t", "voice");
  await editor.click(/project:notes/);
  await retype("Stack name", "", "Diary");
  await editor.tab("Items");
  await editor.row("first").click();
  await editor.click("Delete");
  await editor.save();
  expect(project.read(FILE)).toBe(
    HAND_WRITTEN.replace("Notes", "Diary")
      .replace('"tone"', '"voice"')
      .replace('"deny": ["bash",]', '"allow": ["bash", "read",]')
      .replace("\\\\d+", "x")
      .replace(/ +\{.*"first".*\r\n/, ""),
  );
});

test("text that is typed at a line's end in a CRLF file stands before the line break", async ({ project, open }) => {
  project.write(FILE, HAND_WRITTEN);
  const editor = await open();
  await editor.tab("JSON");
  await editor.json.getByText('"length"').click();
  await editor.page.keyboard.press("End");
  await editor.page.keyboard.insertText(' // lines\n"width": 2,');
  await editor.save();
  expect(project.read(FILE)).toBe(HAND_WRITTEN.replace("3,", '3, // lines\r\n"width": 2,'));
});

test("a template error is saved only after a question, which names the field by its label", async ({
  project,
  open,
}) => {
  const editor = await open(saying("notes", "Fine.", { schemaVersion: 2 }));
  await editor.write(editor.text, "{{ parameters.nowhere }}");
  await editor.click("Save");
  await expect(editor.dialog).toContainText(/Save with errors\?.*main › Text: .*nowhere/s);
  await editor.click("Cancel");
  expect(project.readStack("notes")).toContain("Fine.");
  await editor.click("Save");
  await editor.click("Save anyway");
  await expect(editor.state).toHaveText("Saved");
  expect(project.readStack("notes")).toContain("nowhere");
});

test("a draft that does not load is explained in the form's words, until it is edited", async ({ open }) => {
  const editor = await open(saying("notes", "Hi."));
  await editor.tab("Regex");
  await editor.click("Add");
  await editor.click("Save");
  await expect(editor.toast).toHaveText("The stack does not load. rule › Pattern: This must be filled in.");
  await editor.field("Pattern").fill("x");
  await expect(editor.toast).toBeHidden();
  await editor.field("Max messages").fill("0");
  await expect(editor.find("region", "Test bench").getByRole("alert")).toContainText(
    "Max messages: This must be 1 or more.",
  );
  await editor.field("Max messages").fill("");
  await editor.field("Min depth").fill("2");
  await editor.field("Max depth").fill("1");
  await expect(editor.problems).toContainText("rule › Max depth: “Max depth” is below “Min depth”");
  await expect(editor.page.locator("main")).not.toContainText(/maxMessages|minDepth|maxDepth|toolResult/);
});

test("an id that is taken leaves the item the id that it had", async ({ project, open }) => {
  const editor = await open({ id: "notes", items: [block("main", "One."), block("tools", "Two.")] });
  await editor.write(editor.text, "Changed.");
  await editor.field("Id").selectText();
  await editor.field("Id").pressSequentially("tools");
  await expect(editor.page.getByText("“tools” is taken. It stays “main”.")).toBeVisible();
  await editor.save();
  await expect(editor.field("Id")).toHaveValue("main");
  expect(onDisk(project, "notes").items).toEqual([block("main", "Changed."), block("tools", "Two.")]);
});

test("Export names the version that it takes, and Ctrl+S works over the full-screen preview", async ({
  project,
  open,
}) => {
  const editor = await open(saying("notes", "Old."));
  const exported = (item: string) => downloaded(editor.page, () => editor.menu("More actions", item));
  await editor.write(editor.text, "New.");
  expect(await exported("Export the saved version")).toContain("Old.");
  expect(await exported("Export the unsaved draft")).toContain("New.");
  await editor.click("Full screen");
  await editor.save();
  await expect(editor.toast).toHaveText("Saved");
  expect(project.readStack("notes")).toContain("New.");
});
