import { expect, test } from "vitest";
import { joinSections, splitForced, splitRendered } from "../../pi-client/sections.ts";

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
