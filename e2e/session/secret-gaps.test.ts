import { expect } from "vitest";
import { asPreviewed, asSent } from "../support/comparison.ts";
import { API_KEY, ENV_FILE, TOKEN } from "../support/secrets.ts";
import { saying } from "../support/stacks.ts";
import { test } from "./test.ts";

const MASKING = saying("default", "Work.", { secrets: {} });

test.beforeEach(({ project }) => void project.write(".env", ENV_FILE));

test("a rule that changes a credential uncovers neither half, in the request or on the bench", async ({
  project,
  start,
}) => {
  const rule = { id: "dash", stage: "history", pattern: "(?<=^Use .{20}).", replace: "—" };
  project.writeStack({ ...MASKING, regex: { rules: [rule] } });
  const pi = await start();
  const preview = await pi.preview(`Use ${TOKEN} and ${API_KEY}`);
  const request = await pi.ask(`Use ${TOKEN} and ${API_KEY}`);
  expect(request.messages[0]?.text).toMatch(/^Use \[secret:[^\]]+\]—\[secret:[^\]]+\] and /);
  expect(asPreviewed(preview, request.api)).toEqual(asSent(request));

  const { regex } = await project.connect();
  const { sessionId } = pi.session;
  const shown = [
    await regex.bench.query({ id: "default", rule: 0, sessionId }),
    await regex.test.query({ rule: rule as any, sessionId }),
  ];
  for (const results of shown) expect(JSON.stringify(results)).toMatch(/\[secret:API_KEY/);
  expect(JSON.stringify(shown)).not.toContain(API_KEY);
});

test("what a ! command printed stays masked, though the key is rotated before any request", async ({ project }) => {
  project.writeStack(MASKING);
  const first = project.startPi({ args: ["--approve"] });
  await first.ask("Hello");
  await first.call("bash", { command: "cat .env" });
  await first.quit();
  project.write(".env", "API_KEY=rotated-0099");

  const { raw } = await project.startPi({ args: ["--approve", "--continue"] }).ask("And now?");
  expect(raw).toContain("API_KEY=[secret:API_KEY:");
  expect(raw).not.toContain(API_KEY);
});

test("a mistake in switching masking on stops the request", async ({ project, start }) => {
  project.writeStack(saying("default", "Work."));
  const pi = await start();
  await pi.ask("Hello");
  project.writeStack({ ...MASKING, secrets: true });
  expect(await pi.turn(API_KEY)).toEqual([]);
  expect(pi.notices).toMatch(/Nothing was sent.*secrets/);
});

test("validate warns of a secret in a block, and does not print it", async ({ project }) => {
  project.writeStack(saying("default", `Call with ${API_KEY}.`, { secrets: {} }));
  const { code, stdout } = await project.cli("validate", "--strict");
  expect([code, stdout.includes(API_KEY), stdout]).toEqual([
    1,
    false,
    expect.stringContaining("holds the secret API_KEY"),
  ]);
});

test("going back to where masking was lifted says so, and a swipe stays masked", async ({ project, start }) => {
  project.writeStack(MASKING);
  const pi = await start();
  pi.answer = () => ({ confirmed: true });
  await pi.ask(API_KEY);
  await pi.command("/preset secrets off");
  await pi.ask("two");
  await pi.command("/preset secrets on");
  const [swiped] = await pi.requestsOf(() => pi.command("/swipe"));
  expect(swiped?.messages[0]?.text).toMatch(/^\[secret:API_KEY/);

  await pi.session.navigateTree(pi.session.getUserMessagesForForking()[1]!.entryId);
  expect(pi.notices).toContain("Masking was lifted at this point");
});

test("a value that only the stack's new text gives away is masked in the older history, and in the log", async ({
  project,
  start,
}) => {
  const value = "Zq81mmP0x7Lk22Vb9Tt4";
  project.writeStack(MASKING);
  const pi = await start();
  await pi.ask(`Note ${value}`);
  await pi.ask(`Again, with ${API_KEY}`);
  project.writeStack(saying("default", `Send Bearer ${value} and ${API_KEY}`, { secrets: {} }));

  const { raw, messages } = await pi.ask("Go on");
  expect(messages[0]?.text).toMatch(/^Note \[secret:bearer:/);
  expect(raw).not.toContain(value);
  await pi.ask("And on");
  project.writeStack(saying("default", `Only ${API_KEY}`, { secrets: {} }));
  await pi.ask("Last");
  const { requests } = await project.connect();
  const logged = await Promise.all((await requests.list.query()).map(({ id }) => requests.get.query({ id })));
  expect(JSON.stringify(logged)).toContain("Only [secret:API_KEY:");
  expect(JSON.stringify(logged)).not.toContain(API_KEY);
});
