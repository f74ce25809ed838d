import { expect } from "@playwright/test";
import { block, history } from "../support/stacks.ts";
import { downloaded, startPi, test } from "./test.ts";

test("arming captures the next request of that Pi only, and a cache break leads to its item", async ({
  project,
  open,
}) => {
  const items = [block("steady", "Be brief."), block("echo", "Topic: {{lastUserMessage}}"), history()];
  project.writeStack({ id: "default", items });
  const [editor, armed, other] = await Promise.all([open(), startPi(project, "north"), startPi(project, "south")]);
  const timeline = editor.find("list", "Timeline").getByRole("listitem");
  const north = editor.find("list", "Pi sessions").getByRole("listitem").filter({ hasText: "north" });
  await editor.choose("Requests");
  await north.getByRole("button", { name: "Arm payload" }).click();
  await north.getByRole("button", { name: "Armed" }).waitFor();

  const key = "sk-test0123456789abcdefghij";
  await other.turn("Geese");
  const sent = await armed.ask(`Puffins ${key}`);
  await armed.turn("Terns");
  await expect(timeline).toHaveText([/north.*Cache break/s, /north.*Payload/s, /south/]);
  await expect(timeline.filter({ hasText: "Payload" })).toHaveCount(1);
  await expect(north).toContainText("Arm payload");

  await timeline.nth(1).click();
  await editor.field("Search the payload").fill("puffins");
  await expect(editor.find("group", "Payload").getByRole("mark")).toHaveText(["Puffins", "Puffins"]);
  const payload = await downloaded(editor.page, () => editor.click("Download"));
  expect(JSON.parse(payload)).toEqual(JSON.parse(sent.raw.replaceAll(key, "[redacted]")));

  await timeline.first().click();
  await expect(editor.find("region", "Request")).toContainText('{{lastUserMessage}} in item "echo"');
  await expect(editor.find("region", "Reported by the provider")).toContainText(/Cache read\s*40/);
  await expect(editor.find("group", "Differences")).toContainText(/The cache breaks here.*Topic: Terns/s);
  await editor.click("Open the item");
  await expect(editor.text).toHaveText("Topic: {{lastUserMessage}}");
});
