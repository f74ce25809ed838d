import { expect } from "@playwright/test";
import { block, history, saying } from "../support/stacks.ts";
import { onDisk, startPi, test } from "./test.ts";

test("a new rule hides a key from every request, and the bench says what a narrower one misses", async ({
  project,
  open,
}) => {
  project.write("keys.txt", "key-123");
  const editor = await open({ id: "default", items: [block("main", "Mind key-123."), history()] });
  const bench = editor.find("region", "Test bench");
  await editor.tab("Regex");
  await editor.click("Add");
  await editor.field("Pattern").fill("key-\\d+");
  await editor.field("Replacement").fill("[hidden]");
  await editor.find("textbox", "Sample text").fill("Use key-123");
  await expect(editor.find("group", "Results").getByRole("definition")).toHaveText(["Use key-123", "Use [hidden]"]);
  await expect(bench).not.toContainText("does not reach");
  await editor.save();
  project.provider.willReply({ call: { name: "read", args: { path: "keys.txt" } } }, { text: "Done." });
  const sent = await (await startPi(project, "north")).turn("Is it key-123?");
  expect(sent.map(({ raw }) => raw.includes("key-123"))).toEqual([false, false]);
  await editor.choose("Pi's history");
  await expect(bench).toContainText("Is it [hidden]?");

  await editor.choose("Sample text");
  await editor.field("How often").selectOption("Once a turn");
  await expect(bench).toContainText("does not reach the user's message in a tool follow-up, a new tool result");
  await editor.field("system").check();
  await expect(bench).toContainText("sent unchanged");
  await editor.field("Send it as").selectOption("the system prompt");
  await expect(bench).toContainText("Use [hidden]");
  await editor.field("Enable rule").uncheck();
  await expect(bench).toContainText("switched off");
  await expect(editor.find("group", "Results")).toBeHidden();
});

test("Policy shows what the model gets, also while the draft does not load", async ({ project, open }) => {
  project.write("~/.pi/agent/skills/knots/SKILL.md", "---\nname: knots\ndescription: Ties knots.\n---\n");
  const extension = project.write(
    "~/more-tools.js",
    'export default (pi) => pi.registerCommand("more", { handler: () => pi.setActiveTools([...pi.getActiveTools(), "ls"]) });',
  );
  project.writeStack(saying("default", "Hi.", { mode: "append", tools: { initial: ["read"] } }));
  const [editor, pi] = await Promise.all([open(), startPi(project, "north", "-e", extension)]);
  const [tools, skills] = [editor.find("region", "Tools"), editor.find("region", "Skills")];
  const granted = tools.getByRole("listitem").filter({ has: editor.find("img", "The model gets it") });
  await pi.turn("Hello");
  await pi.command("/more");
  await pi.turn("Again");
  await editor.tab("Policy");
  await expect(granted).toHaveText([/^read/, /^ls.*activated since the start/]);
  await expect(skills).toContainText("gets 1 of 1");

  await editor.click("Remove read");
  await tools.getByRole("radio", { name: "Deny" }).click();
  await editor.addChip("Denied patterns", "bash, read");
  await expect(skills).toContainText(/gets 0 of 1.*not sent without read or bash/s);
  await editor.save();
  expect(onDisk(project, "default").tools).toEqual({ deny: ["bash", "read"] });

  await editor.tab("Regex");
  await editor.click("Add");
  await editor.page.reload();
  await editor.tab("Policy");
  await expect(editor.page.getByText("The draft does not load")).toBeVisible();
  await expect(tools.getByRole("listitem").filter({ hasText: "denied by" })).toHaveCount(2);
});
