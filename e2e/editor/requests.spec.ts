import { expect } from "@playwright/test";
import { LIMITS } from "../../shared/limits.ts";
import { block, history, saying } from "../support/stacks.ts";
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

  await expect(timeline.nth(1).getByRole("button")).toHaveAttribute("aria-current", "true");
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

test("keys are masked in the payload and in the change, and code that only looks like one is not", async ({
  project,
  open,
}) => {
  const key = `sk-${"A1b2".repeat(6)}`;
  const code = 'hf_hub_download_with_retries("-----BEGIN RSA PRIVATE KEY-----", and_then_more)';
  project.writeStack({
    id: "default",
    regex: { rules: [{ id: "none", stage: "history", pattern: "^$" }] },
    items: [history()],
  });
  project.provider.willReply(
    { call: { name: "read", args: { path: `a\n${key}`, password: "hunter2" } } },
    { text: "No." },
  );
  const [editor, pi] = await Promise.all([open(), startPi(project, "north")]);
  await pi.turn("Log in");
  await editor.choose("Requests");
  await editor.click("Arm payload");
  await editor.find("button", "Armed").waitFor();
  expect((await pi.ask(`${key} ${code}`)).raw).toContain("hunter2");

  const payload = await downloaded(editor.page, () => editor.click("Download"));
  expect(payload).not.toMatch(/hunter2|A1b2/);
  expect(JSON.stringify(JSON.parse(payload))).toContain(JSON.stringify(code).slice(1, -1));
  await editor.tab("Change from the previous request");
  await expect(editor.find("group", "Differences")).toContainText(`[redacted] ${code}`);
});

test("a failed request is marked, what is being read stays, and Pis of one name are told apart", async ({
  project,
  open,
}) => {
  const editor = await open(saying("default", "Hi."));
  const [first, second] = await Promise.all([startPi(project, "twin"), startPi(project, "twin")]);
  const ends = [(await first.sessionId()).slice(-8), (await second.sessionId()).slice(-8)];
  const timeline = editor.find("list", "Timeline").getByRole("listitem");
  await first.turn("One");
  await editor.choose("Requests");
  await expect(timeline).toHaveCount(1);
  project.provider.willReply({ status: 503 });
  await first.turn("Two");
  await second.turn("Three");
  await expect(timeline).toHaveText([/twin/, /Retry/, /Failed\s*$/, /twin/]);
  await expect(timeline.last().getByRole("button")).toHaveAttribute("aria-current", "true");
  await timeline.nth(2).click();
  await expect(editor.find("region", "Request").getByRole("alert")).toContainText("503");
  await expect(editor.find("region", "Request")).not.toContainText("No cache break");

  await editor
    .find("list", "Pi sessions")
    .getByRole("listitem")
    .filter({ hasText: ends[1] })
    .getByRole("button")
    .click();
  await editor.find("button", "Armed").waitFor();
  await Promise.all([first.quit(), second.quit()]);
  await expect(editor.page.getByText(`twin ${ends[1]} is no longer armed`)).toBeVisible();
  await editor.page.reload();
  await expect(timeline.first()).toContainText(`twin ${ends[1]}`);
  await expect(timeline.last()).toContainText(`twin ${ends[0]}`);
});

test("the payload's search goes from match to match, and a payload that was dropped says so", async ({
  project,
  open,
}) => {
  const editor = await open(saying("default", `needle${"\nhay".repeat(200)}\nneedle`));
  const pi = await startPi(project, "north");
  for (let turn = 0; turn <= LIMITS.capturedPayloads; turn++) {
    await pi.command("/payload next");
    await pi.turn("Hello");
  }
  await editor.choose("Requests");
  const marks = editor.find("group", "Payload").getByRole("mark");
  await editor.field("Search the payload").fill("needle");
  await expect(editor.page.getByText("1 of 2", { exact: true })).toBeVisible();
  await expect(marks.last()).not.toBeInViewport();
  await editor.click("Next match");
  await expect(editor.page.getByText("2 of 2", { exact: true })).toBeVisible();
  await expect(marks.last()).toBeInViewport();

  await editor.find("list", "Timeline").getByRole("listitem").last().click();
  await expect(editor.page.getByText("was captured, but its payload is gone")).toBeVisible();
});

test("the bill is shown for a request and its conversation, and following a remedy ends its break", async ({
  project,
  open,
}) => {
  const editor = await open({
    id: "default",
    items: [block("main", "Hi."), history(), block("note", "Be brief.", "user")],
  });
  const model = { contextWindow: 100_000, cost: { input: 1000, output: 0, cacheRead: 100, cacheWrite: 0 } };
  const pi = project.startPi({ args: ["--approve"], model });
  for (const message of ["One", "Two"]) await pi.turn(message);
  await editor.choose("Requests");
  const usages = (await (await project.connect()).requests.list.query()).map(({ usage }) => usage!);
  const { input, cacheRead, cost = 0 } = usages[1]!;
  expect(cost).toBeGreaterThan(0.01);
  const rate = `${Math.round((100 * cacheRead) / (input + cacheRead))}%`;
  await expect(editor.find("region", "Reported by the provider")).toContainText(
    `Hit rate${rate}Cost$${cost.toFixed(2)}`,
  );
  const bill = editor.find("region", "Cost of the conversation");
  await expect(bill).toContainText(`2 logged requests$${(cost + usages[0]!.cost!).toFixed(2)}`);
  await expect(bill.locator("rect.cost")).toHaveCount(2);

  await expect(editor.find("region", "Request")).toContainText("Tick “Keep each copy”");
  await editor.click("Open the item");
  await editor.field("Keep each copy").check();
  await editor.save();
  for (const message of ["Three", "Four"]) await pi.turn(message);
  await editor.choose("Requests");
  await expect(editor.find("list", "Timeline").getByRole("listitem")).toHaveText([/Prefix kept/, /./, /./, /./]);
});
