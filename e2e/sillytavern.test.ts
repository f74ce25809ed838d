import { zipSync } from "fflate";
import { expect } from "vitest";
import { card, HISTORY, inChat, marker, order, png, preset, prompt, script } from "../test/support/tavern.ts";
import type { Received } from "./support/provider.ts";
import { test } from "./support/test.ts";

function lines({ messages }: Received): string[] {
  return messages.map(({ role, text }) => `${role}: ${text}`);
}

const HARBOR = preset(
  [
    prompt("{{// Counts the turns.}}{{addvar::turn::1}}{{trim}}\nYou are {{Char}}.", { identifier: "main" }),
    marker("charDescription"),
    inChat("Stay with <USER>.", 1),
    HISTORY,
    prompt("Turn {{.turn}}{{if {{.turn > 1}}}}, so go on{{/if}}."),
  ],
  {
    new_chat_prompt: "[New chat]",
    temperature: 0.8,
    proxy_password: "hunter2",
    extensions: { regex_scripts: [script("/ ?<think>.*?<\\/think>/gs", "", { placement: [2] })] },
  },
);

test("a preset with a card reaches the model as SillyTavern sends it, turn after turn", async ({ project }) => {
  project.write("~/my presets/港口 🌊.json", {
    ...HARBOR,
    prompt_order: [order(100000, "main"), ...HARBOR.prompt_order],
  });
  project.write("Mira.png", png({ chara: card({ description: "{{char}} keeps the light.", first_mes: "Ahoy." }) }));
  const pi = project.startPi();

  const summary = await pi.command('/preset import-silly "~/my presets/港口 🌊.json" --card Mira.png --set user=Ren');
  const id = /\/preset use (\S+)/.exec(summary)![1]!;
  const report = project.read(`.pi/forge/import-reports/${id}.md`);
  expect(summary).toContain("The model has no tools.");
  expect(summary + report + project.readStack(id)).not.toContain("hunter2");
  expect(pi.status).toBeUndefined();

  await pi.command(`/preset use ${id}`);
  project.provider.willReply({ text: "Welcome. <think>Who?</think>" });
  const first = await pi.ask("I am {{user}}.");
  expect([first.tools, first.body.temperature]).toEqual([[], 0.8]);
  expect(first.system).toBe("You are Mira.\n\nMira keeps the light.\n\n[New chat]");
  expect(lines(first)).toEqual(["assistant: Ahoy.", "user: Stay with Ren.", "user: I am Ren.", "user: Turn 1."]);

  // Variables are the session's, so they outlive the daemon. A tool follow-up runs no macro again.
  await project.killDaemon();
  project.provider.willReply({ call: { name: "read", args: { path: "Mira.txt" } } });
  const [second, followUp] = await pi.turn("Any boats?");
  const expected = [
    "assistant: Ahoy.",
    "user: I am Ren.",
    "assistant: Welcome.",
    "user: Stay with Ren.",
    "user: Any boats?",
    "user: Turn 2, so go on.",
  ];
  expect(lines(second!)).toEqual(expected);
  expect(lines(followUp!).slice(0, -2)).toEqual(expected);

  await pi.call("new_session");
  await pi.command(`/preset use ${id}`);
  expect(lines(await pi.ask("Hello")).at(-1)).toBe("user: Turn 1.");
});

test("what the command imports and previews is what Claude's API gets", async ({ project }) => {
  const settings = { chat_completion_source: "claude", assistant_prefill: "{{char}}: " };
  project.write("tales.json", preset([prompt("Be {{char}}."), HISTORY, prompt("Be brief.")], settings));
  project.write("shout.json", script("/hello/i", "{{match}}!"));

  const imported = await project.cli("import", "tales.json", "--set", "char=Mira", "--json");
  expect(JSON.parse(imported.stdout)).toMatchObject({ id: "tales", report: expect.stringContaining("Be brief.") });
  expect((await project.cli("import", "shout.json", "--into", "tales")).stdout).toContain("1 regex rule");
  const preview = JSON.parse((await project.cli("preview", "tales", "--json")).stdout);
  await project.printPi("Hello", { api: "anthropic", args: ["--stack", "tales"] });

  const request = project.provider.last;
  expect([request.system, preview.system]).toEqual(["Be Mira.", "Be Mira."]);
  expect(lines(request)).toEqual(["user: Hello!", "user: Be brief.", "assistant: Mira:"]);
  expect(preview.messages.slice(-2)).toMatchObject(request.messages.slice(-2));
});

test("cards go on one preset, from Pi and from the command line", async ({ project }) => {
  const settings = { temperature: 0.6, openai_max_tokens: 500 };
  project.write("tales.json", preset([prompt("Be {{char}}."), HISTORY], settings));
  project.write("Mira.charx", zipSync({ "card.json": Buffer.from(JSON.stringify(card())) }));
  project.write("Oda.json", card({ name: "Oda" }));
  await project.cli("import", "tales.json", "--keep-tools");
  await project.cli("import", "Mira.charx", "--extends", "tales");
  const pi = project.startPi();
  await pi.command("/preset import Oda.json --extends tales --keep-tools");

  await pi.command("/preset use mira");
  const body = { temperature: 0.6, max_completion_tokens: 500 };
  expect(await pi.ask("Hello")).toMatchObject({ system: "Be Mira.", tools: [], body });
  await pi.command("/preset use oda");
  expect(await pi.ask("Hello")).toMatchObject({ system: "Be Oda.", tools: expect.arrayContaining(["bash"]), body });
});

test("the command fails on a file that is no preset, and says what it is", async ({ project }) => {
  project.write("coast.json", { entries: { 0: { key: ["tide"], content: "It turns." } } });

  const [lorebook, missing] = await Promise.all(["coast.json", "gone.json"].map((name) => project.cli("import", name)));
  expect(lorebook).toMatchObject({ code: 1, stderr: expect.stringContaining("coast.json is a lorebook.") });
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining("gone.json is not a file.") });
});
