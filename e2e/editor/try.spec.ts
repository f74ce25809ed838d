import { expect } from "@playwright/test";
import { block, history } from "../support/stacks.ts";
import { startPi, test } from "./test.ts";

test("Try it sends both versions on the click that names the cost, and can be stopped", async ({ project, open }) => {
  const { provider } = project;
  const editor = await open({ id: "default", items: [block("tone", "Be brief."), history()] });
  const send = editor.find("button", "Send 2 requests (costs money)");
  const [saved, draft] = [0, 1].map((side) => editor.dialog.getByRole("region").nth(side));
  await editor.click("Try it…");
  await editor.field("Your message to the model").fill("Name a bird.");
  await expect(editor.dialog).toContainText("This needs a Pi");
  await expect(send).toBeDisabled();
  await editor.click("Cancel");

  await startPi(project, "north");
  await expect(editor.field("Preview against")).toContainText("north");
  await editor.text.fill("Be florid.");
  await editor.click("Try it…");
  await expect(editor.dialog).toContainText("credentials of north");
  expect(provider.requests).toEqual([]);
  provider.willReply({ text: "<b>Tern</b>" }, { call: { name: "bash", args: { command: "ls" } } });
  await send.click();
  for (const side of [saved!, draft!]) await expect(side).toContainText("100 tokens in (40 cached) · 5 out · $0.00");
  expect(provider.requests.map(({ system }) => system).sort()).toEqual(["Be brief.", "Be florid."]);
  const [first, second] = provider.requests[0]!.system === "Be brief." ? [saved, draft] : [draft, saved];
  await expect(first!).toContainText("<b>Tern</b>");
  await expect(second!).toContainText("Asks for the tool bash, which was not run");

  provider.onRequest = () => new Promise(() => undefined);
  await send.click();
  await expect.poll(() => provider.requests.length).toBe(4);
  await editor.click("Stop");
  for (const side of [saved!, draft!]) await expect(side).toContainText("Stopped.");
  await expect(send).toBeEnabled();
});
