import { readFileSync } from "node:fs";
import { expect } from "vitest";
import type { Stack } from "../../../shared/stack-schema.ts";
import { compile } from "../../support/compile.ts";
import { test } from "../../support/importing.ts";
import { card, HISTORY, inChat, marker, preset, prompt, script, upload } from "../../support/tavern.ts";

const builtIn = (identifier: string, more: object = {}) =>
  prompt(`The preset's ${identifier}.`, { identifier, system_prompt: true, ...more });
const MARKERS = ["worldInfoBefore", "charDescription", "scenario", "dialogueExamples"].map((name) => marker(name));
const lore = (content: string, position: number) => ({
  content,
  constant: true,
  enabled: true,
  extensions: { position },
});
const MIRA = card({
  description: "{{char}} keeps the light.",
  scenario: "Dusk",
  first_mes: "Come in, {{user}}.",
  alternate_greetings: ["Go away."],
  mes_example: "<START>\n{{user}}: Cold?\n{{char}}: Always.\n<START>\n{{char}}: Hush.",
  system_prompt: "{{original}} And the card's.",
  post_history_instructions: "Be brief.",
  character_book: { entries: [lore("Fog.", 0), lore("Mira: First.", 5), lore("Mira: Last.", 6)] },
  extensions: {
    depth_prompt: { prompt: "It rains.", depth: 1 },
    regex_scripts: [script("/^Come/", "Step"), script("/hello/", "hullo", { promptOnly: false })],
  },
});

async function request({ $lorebooks: lorebooks, ...stack }: Stack) {
  const placed = JSON.stringify(stack, (key, value) => (key === "before" || key === "after" ? undefined : value));
  const { system, messages } = await compile(placed, { lorebooks });
  return [system, ...messages];
}

test.for([
  [[builtIn("main"), ...MARKERS, HISTORY, builtIn("jailbreak"), inChat("Steady.", 1)], {}],
  [[builtIn("main", { forbid_overrides: true }), ...MARKERS, HISTORY], { squash_system_messages: true }],
  [[HISTORY, ...MARKERS], { new_example_chat_prompt: "[Sample]", new_chat_prompt: "[Begin]" }],
  [[builtIn("main"), HISTORY], { names_behavior: 2, extensions: { regex_scripts: [script("/hullo/", "hail")] } }],
] as const)(
  "a card on a preset sends what the two imported as one do: %#",
  async ([prompts, settings], { run, resolved }) => {
    const file = preset([...prompts], settings);
    await run(file, "joined.json", { card: upload(MIRA), set: { user: "Ren" } });
    await run(file, "harbor.json", { set: { user: "Ren" } });
    const { diagnostics } = await run(MIRA, "mira.json", { extends: "harbor" });

    expect(diagnostics.filter(({ level }) => level === "error")).toEqual([]);
    expect(await request(resolved("mira"))).toEqual(await request(resolved("joined")));
  },
);

test("the child holds only the character, and follows its preset", async ({ run, resolved }) => {
  await run(preset([prompt("Old."), HISTORY]), "harbor.json");
  const { file } = await run(card({ first_mes: "Hm." }), "mira.json", { extends: "harbor" });
  await run(preset([prompt("Tuned."), HISTORY], { temperature: 0.7 }), "harbor.json", { overwrite: true });

  expect(readFileSync(file, "utf8")).not.toMatch(/Old|tools|compaction/);
  expect(resolved("mira")).toMatchObject({ sampling: { temperature: 0.7 }, tools: { deny: ["*"] } });
  expect(await request(resolved("mira"))).toEqual(["Tuned.", "assistant: Hm.", "user: hello"]);
});

test("a card gets no tools from a preset that kept them, unless it keeps them too", async ({ run, resolved }) => {
  await run(preset([HISTORY]), "harbor.json", { keepTools: true });
  await run(card(), "mira.json", { extends: "harbor" });
  await run(card(), "handy.json", { extends: "harbor", keepTools: true });
  expect([resolved("mira").tools, resolved("handy").tools]).toEqual([{ deny: ["*"] }, undefined]);
});

test.for([
  ["already has a character", MIRA, { extends: "ada" }],
  ["is no SillyTavern preset", MIRA, { extends: "coder" }],
  ["cannot extend itself", MIRA, { extends: "harbor", id: "harbor", overwrite: true }],
  ["global stack cannot extend", MIRA, { extends: "harbor", id: "global:mira" }],
  ["harbour", MIRA, { extends: "harbour" }],
  ["--extends does not apply", preset([]), { extends: "harbor" }],
] as const)("refuses: %s", async ([words, file, options], { run }) => {
  await run(preset([HISTORY]), "harbor.json");
  await run(MIRA, "ada.json");
  await run({ id: "coder", items: [] }, "coder.json");
  await expect(run(file, "new.json", options)).rejects.toThrow(words);
});
