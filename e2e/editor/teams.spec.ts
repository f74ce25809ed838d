import { expect } from "@playwright/test";
import { block, HIDE_KEYS, history, saying } from "../support/stacks.ts";
import { downloaded, onDisk, test } from "./test.ts";

const STACKS = ".pi/forge/prompt-stacks";
const BASE = {
  schemaVersion: 2,
  id: "base",
  tools: { deny: ["bash"] },
  regex: { rules: [HIDE_KEYS] },
  items: [block("who", "You chart tides."), block("style", "Be brief."), history()],
};
const inFile = { id: "default", items: [{ kind: "block", id: "role", role: "system", file: "role.md" }] };

test("a child shows what it inherits, and stores only what is overridden", async ({ project, open }) => {
  const editor = await open(BASE);
  await editor.click("New");
  await editor.field("Start from").selectOption("Extend this stack (base)");
  await editor.click("Create");
  await expect(editor.row("who")).toContainText("base");
  await expect(editor.field("Role")).toBeDisabled();

  await editor.click("Override");
  await editor.write(editor.text, "You chart stars.");
  await editor.row("style").getByRole("checkbox").uncheck();
  await editor.menu("Add", "Block");
  await editor.field("Id").fill("extra");
  await editor.text.fill("Extra.");
  await editor.click(/^Move up/);
  await expect(editor.rowLabels).toHaveText(["who", "extra", "style", "history"]);
  await expect(editor.preview).toContainText(/You chart stars\.[^]*Extra\./);
  await editor.save();
  expect(onDisk(project, "my-base")).toEqual({
    id: "my-base",
    extends: "base",
    items: [
      { id: "who", content: "You chart stars." },
      { id: "style", enabled: false },
      { ...block("extra", "Extra."), after: "who" },
    ],
  });

  await editor.row("style").click();
  await editor.click("Revert");
  await editor.row("who").click();
  await editor.click("Revert");
  await expect(editor.text).toHaveText("You chart tides.");
  await editor.save();
  expect(onDisk(project, "my-base").items).toMatchObject([{ id: "extra" }]);

  await editor.tab("Policy");
  await expect(editor.find("region", "Tools")).toContainText("Inherited: never bash");
  await editor.tab("Regex");
  await editor.page.getByRole("tabpanel").getByRole("button", { name: "project:base" }).click();
  await expect(editor.field("Pattern")).toBeEnabled();
  await editor.menu("More actions", "Delete");
  await expect(editor.dialog).toContainText("project:my-base");
  await editor.dialog.getByRole("button", { name: "Delete" }).click();
  await editor.openStack("my-base");
  await expect(editor.problems).toContainText('There is no stack "base"');
});

test("a file's text is edited in place, outlasts a reload, and is not saved over a change", async ({
  project,
  open,
}) => {
  const file = project.write(`${STACKS}/role.md`, "---\r\nowner: docs\r\n---\r\nReview.");
  const editor = await open(inFile);
  await expect(editor.text).toContainText("Review.");
  await editor.text.press("ControlOrMeta+End");
  await editor.page.keyboard.type(" Twice.");
  await expect(editor.preview).toContainText("Review. Twice.");
  await editor.page.reload();
  await editor.save();
  expect(project.read(file)).toBe("---\r\nowner: docs\r\n---\r\nReview. Twice.");

  await editor.write(editor.text, "Mine.");
  project.write(file, "Theirs.");
  await editor.page.keyboard.press("ControlOrMeta+s");
  await expect(editor.dialog).toContainText(/role\.md[^]*Theirs[^]*Mine/);
  expect(project.read(file)).toBe("Theirs.");
  await editor.click("Save my draft over it");
  await expect.poll(() => project.read(file)).toBe("Mine.");

  project.write(file, "Followed.");
  await expect(editor.text).toHaveText("Followed.");
  await expect(editor.state).toHaveText("Saved");
});

test("Move to a file keeps the request, and can be undone", async ({ project, open }) => {
  const editor = await open(saying("default", "Work in {{cwd}}."));
  const move = async () => {
    await editor.click("Move to a file");
    await editor.click("Move");
    await expect(editor.page.getByRole("tabpanel")).toContainText("default-main.md");
  };
  await move();
  await editor.click("Undo");
  await expect(editor.state).toHaveText("Saved");
  await move();
  await editor.save();
  expect(project.read(`${STACKS}/default-main.md`)).toBe("Work in {{cwd}}.\n");
  expect(onDisk(project, "default").items).toEqual([
    { ...inFile.items[0], id: "main", file: "default-main.md", template: true },
  ]);
  await expect(editor.preview).toContainText(`Work in ${project.dir}.`);
});

test("a layer is switched for the team or for me, and every preview has it", async ({ project, open }) => {
  const editor = await open(saying("default", "Mine."), saying("guard", "Stay here.", { tools: { deny: ["write"] } }));
  await editor.openStack("guard");
  await editor.menu("More actions", "Layer for me");
  await expect(editor.find("region", "Always-on layers")).toContainText("project:guard");
  expect(JSON.parse(project.read(".pi/forge/config.local.json"))).toEqual({ always: ["guard"] });

  await editor.openStack("default");
  await expect(editor.preview).toContainText("Stay here.");
  await editor.tab("Policy");
  await expect(editor.find("region", "Tools")).toContainText("denied by write");
  await editor.click("Switch the layer guard off");
  await expect(editor.preview).not.toContainText("Stay here.");
});

test("a profile opens as JSON, beside the stack of its name", async ({ project, open }) => {
  const heading = { schemaVersion: 1, type: "pi-forge.agent-profile", id: "plan", name: "Deep" };
  const profile = { ...heading, model: { provider: "a", id: "b" }, thinkingLevel: "high", promptStack: "plan" };
  const file = project.write(".pi/forge/agent-profiles/plan.json", profile);
  const editor = await open(saying("plan", "Plan."));
  await editor.openStack("profile:plan");
  await editor.write(editor.json, JSON.stringify({ ...profile, thinkingLevel: "low" }));
  await editor.save();
  await expect(editor.preview).toContainText("Plan.");
  expect(JSON.parse(project.read(file)).thinkingLevel).toBe("low");
});

test("a child's forms never widen or garble what it inherits", async ({ project, open }) => {
  const base = {
    ...BASE,
    tools: { allow: ["read"] },
    secrets: {},
    sampling: { temperature: 0.2 },
    parameters: { lang: "Go" },
  };
  const editor = await open({ id: "a-kid", extends: "base" }, base);
  const { keyboard } = editor.page;
  await editor.tab("Parameters");
  await editor.field("Name").pressSequentially("xy");
  await editor.tab("Model");
  await editor.field("Temperature").fill("0.7");
  await editor.field("Temperature").press("ControlOrMeta+a");
  await keyboard.press("Backspace");
  await expect(editor.toast).toContainText("not removed");
  await keyboard.type("1");
  await editor.tab("Secrets");
  await expect(editor.field("Mask secrets")).toBeDisabled();
  await editor.tab("Policy");
  await editor.find("region", "Tools").getByRole("radio", { name: "Allow only" }).click();
  await editor.save();
  expect(onDisk(project, "a-kid")).toEqual({
    id: "a-kid",
    extends: "base",
    sampling: { temperature: 1 },
    tools: { allow: ["read"] },
  });
});

test("a save that would break a child asks first", async ({ open }) => {
  const editor = await open(BASE, { id: "kid", extends: "base", items: [{ id: "who", enabled: false }] });
  await editor.field("Id").fill("whom");
  await editor.page.keyboard.press("ControlOrMeta+s");
  await expect(editor.dialog).toContainText(/project:kid extends this stack.*"who" is not inherited/);
});

test("a file's text is never shared or overwritten unseen", async ({ project, open }) => {
  const file = project.write(`${STACKS}/role.md`, "Zero");
  const editor = await open(inFile);
  await expect(editor.text).toHaveText("Zero");
  await editor.write(editor.text, "One");
  expect(
    JSON.parse(await downloaded(editor.page, () => editor.menu("More actions", "unsaved draft"))).items[0].content,
  ).toBe("One");
  await editor.save();
  await editor.write(editor.text, "Two");
  for (const text of ["One", "Zero"]) {
    await editor.click(/^Undo/);
    await expect(editor.text).toHaveText(text);
  }
  await editor.click(/^Redo/);
  await editor.tab("Versions");
  await expect(editor.page.getByRole("tabpanel")).toContainText(/role\.md[^]*One[^]*Zero/);

  await editor.tab("Items");
  await editor.click("Duplicate");
  await editor.write(editor.text, "Copy");
  await editor.click("Move to a file");
  await editor.field("File name").fill("role.md");
  await editor.click("Move");
  await expect(editor.dialog).toContainText("role.md is taken");
  await editor.click("Cancel");
  await editor.row("role").click();
  await editor.write(editor.text, "Dropped");
  await editor.click("Delete");
  await editor.save();
  expect([project.read(file), onDisk(project, "default").items]).toMatchObject(["One", [{ content: "Copy" }]]);
});

test("deleting a layer switches it off", async ({ project, open }) => {
  project.write(".pi/forge/config.json", { always: ["guard"] });
  const editor = await open(saying("guard", "Stay here."));
  await editor.menu("More actions", "Delete");
  await expect(editor.dialog).toContainText("always-on layer");
  await editor.dialog.getByRole("button", { name: "Delete" }).click();
  await expect.poll(() => JSON.parse(project.read(".pi/forge/config.json"))).toEqual({ always: [] });
});
