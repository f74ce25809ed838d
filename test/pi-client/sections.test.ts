import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Section } from "../../shared/facts.ts";
import { splitForced, splitRendered } from "../../pi-client/request/sections.ts";
import { SEEDED } from "../support/properties.ts";

const joinSections = (sections: Section[]) =>
  sections.map(({ text, gap = "\n\n" }, at) => (at ? gap : "") + text).join("");
const tagged = (name: string, body: string) => ({ name, text: `<${name}>\n${body}\n</${name}>` });
const PREAMBLE = { name: "preamble", text: "You help." };

test("a rendered prompt comes apart into Pi's sections and those of other extensions", () => {
  const sections = [PREAMBLE, tagged("tools", "- read"), tagged("cwd", "/app"), tagged("weather", "Rain.")];
  expect(splitRendered(joinSections(sections), undefined, ["weather"])).toEqual(sections);
});

test("tags in the user's own text start no section", () => {
  const custom = "Mine.\n\n<tools>\nnone\n</tools>";
  const sections = [
    { name: "preamble", text: custom },
    tagged("project_context", "Use\n\n<cwd>\ntags"),
    tagged("cwd", "/app"),
  ];
  expect(splitRendered(joinSections(sections), custom, [])).toEqual(sections);
});

test("a forced prompt keeps the sections that it took from Pi, with its own text between them", () => {
  const [tools, cwd] = [tagged("tools", "- read"), tagged("cwd", "/app")];
  expect(splitForced(`Be a pirate.\n\n${cwd.text}\n\nArr.`, [PREAMBLE, tools, cwd])).toEqual([
    { name: "preamble", text: "Be a pirate." },
    cwd,
    { name: "forced-3", text: "Arr." },
  ]);
});

test("the parts of a forced prompt add up to it, whatever white space it has", async () => {
  const sections = [PREAMBLE, tagged("tools", "- read"), tagged("cwd", "/app")];
  const unit = fc.constantFrom(
    ...sections.map(({ text }) => text),
    "\n",
    " ",
    "\n\n",
    "Arr.",
    tagged("tools", "- oar").text,
  );
  const prompts = fc.string({ unit }).filter((prompt) => prompt.trim() !== "");
  await fc.assert(
    fc.property(prompts, (prompt) => joinSections(splitForced(prompt, sections)) === prompt),
    SEEDED,
  );
});

test("a section that was copied before the policy applied loses the denied lines, and keeps its author's", () => {
  const [before, now] = [tagged("tools", "- read\n- write"), tagged("tools", "- read")];
  const forced = `${PREAMBLE.text}\n\n${tagged("tools", "- read\n- write\n- a parrot").text}`;
  expect(splitForced(forced, [PREAMBLE, now], [PREAMBLE, before])).toEqual([
    PREAMBLE,
    tagged("tools", "- read\n- a parrot"),
  ]);
});
