import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ForgeError } from "../../../shared/errors.ts";
import { SEEDED } from "../../support/properties.ts";
import { card, convert, HISTORY, inChat, png, preset, prompt, script, sent, upload } from "../../support/tavern.ts";

const bytes = (text: string, encoding?: BufferEncoding) => Buffer.from(text, encoding);

test.each([
  ["is a text-completion preset", { temp: 0.7, rep_pen: 1.1 }],
  ["is an instruct template", { name: "Plain", input_sequence: "### In" }],
  ["is a context template", { name: "Plain", story_string: "{{description}}" }],
  ["is a lorebook in NovelAI's", { lorebookVersion: 5, entries: [{ text: "Tides.", keys: ["tide"] }] }],
  ["is a SillyTavern chat log", bytes('{"user_name":"Ren","chat_metadata":{}}\n{"name":"Mira","mes":"Hi"}\n')],
  ["is JSON of an unknown kind", [1, 2]],
  ["is JSON of an unknown kind", { name: "tides", version: "1.0.0", description: "Tide tables." }],
  ["is an npm package's manifest", { name: "tides", description: "Tide tables.", scripts: {} }],
  ["The file is empty", bytes("")],
  ["zip archive is damaged", bytes("PK\x03\x04")],
  ["no PNG", bytes("\xff\xd8\xff\xe0", "latin1")],
  ["holds no character card", png({ Comment: {} })],
  ["holds no character card", png({ chara: card() }).subarray(0, 14)],
  ["UTF-8", bytes('\ufeff{"prompts":[]}', "utf16le")],
])("a refusal says: %s", (words, file) => {
  expect(() => convert(file)).toThrow(new RegExp(`^Harbor Tales\\.json.*${words}`));
});

test("a fault is shown with its line and field", () => {
  expect(() => convert(bytes('{"prompts": [\n{"content": "a"}\n{}]}'))).toThrow(/json:3:1: A comma is missing/);
  expect(() => convert(bytes('{"prompts": [\n{"content": ["a"]}]}'))).toThrow(
    "Harbor Tales.json:2:13 prompts[0].content: must be text. Correct it, or export the file again.",
  );
});

test("--card takes only a card", () => {
  expect(() => convert(preset([]), { card: upload(preset([]), "b.json") })).toThrow("b.json is a preset file");
});

test("a file may have a BOM, CRLF, comments and trailing commas", async () => {
  const text = '\ufeff{\r\n// Mine.\r\n"main_prompt": "灯塔",\r\n"new_chat_prompt": "",\r\n}\r\n';
  expect(await sent(bytes(text))).toEqual(["system: 灯塔", "user: hello"]);
});

test("a file with any value in any field gives a stack that compiles, or a refusal that names it", async () => {
  const regex_scripts = [script("/(a)/g", "$1", { trimStrings: ["b"], minDepth: 0, substituteRegex: 0 })];
  const fields = { injection_order: 1, injection_trigger: ["normal"] };
  const entries = [{ content: "Tides.", constant: true, keys: ["a"], insertion_order: 1, extensions: { position: 0 } }];
  const depth_prompt = { prompt: "Note.", depth: 1, role: "user" };
  const files = [
    preset([prompt("a"), inChat("b", 1, fields), HISTORY], { wi_format: "{0}", extensions: { regex_scripts } }),
    card({ mes_example: "Mira: Hi", character_book: { entries }, extensions: { depth_prompt, regex_scripts } }),
  ];
  const odd = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom("", " ", "__proto__", "1e999", -1, 0.5, 1e300));
  const property = fc.asyncProperty(fc.constantFrom(...files), fc.nat(), odd, async (file, place, value) => {
    let count = 0;
    JSON.stringify(file, (_key, old) => (count++, old));
    let left = place % count;
    const text = JSON.stringify(file, (_key, old) => (left-- === 0 ? value : old));
    const outcome = await sent(bytes(text)).catch((error) => error);
    if (outcome instanceof ForgeError) expect(outcome.message).toMatch(/^Harbor Tales\.json/);
    else expect(outcome).toContain("user: hello");
  });
  await fc.assert(property, SEEDED);
});
