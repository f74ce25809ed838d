import { ChangeSet } from "@codemirror/state";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sameJson } from "../../shared/json.ts";
import { parseJsonc, withKeyRenamed } from "../../shared/jsonc-edit.ts";
import { shownText, withEdits } from "../../web/code/line-breaks.ts";
import { Draft } from "../../web/draft/draft.ts";
import { UndoHistory } from "../../web/draft/undo.ts";
import { SEEDED } from "../support/properties.ts";

describe("a draft", () => {
  const text = '{\n  // mine\n  "id": "a",\n  "context": { "followUps": "natural" },\n  "items": []\n}\n';

  test("keeps comments through several edits, and leaves its earlier states alone", () => {
    const first = Draft.fromText(text);
    expect(first.with(["id"], "b").with(["id"], "c").text).toBe(text.replace('"a"', '"c"'));
    expect([first.text, first.stack?.id]).toEqual([text, "a"]);
  });

  test("drops an object whose last key is removed", () => {
    expect(Draft.fromText(text).with(["context", "followUps"], undefined).stack).toEqual({ id: "a", items: [] });
  });

  test("takes __proto__ for a name like any other", () => {
    const { text: written } = Draft.fromText(text).with(["variables", "__proto__"], "x");
    expect(written).toContain('"__proto__": "x"');
  });

  test.each([
    ["a missing id", '{ "items": [{ "kind": "block" }] }'],
    ["a numeric id", '{ "id": "a", "items": [{ "kind": "block", "id": 7 }] }'],
    ["a misspelt role", '{ "id": "a", "items": [{ "kind": "block", "id": "b", "role": "sytem" }] }'],
  ])("shows %s in the forms", (_name, source) => {
    expect(Draft.fromText(source).stack?.items).toHaveLength(1);
  });

  test.each([
    ["a syntax error", '{ "id": "a" "items": [] }'],
    ["null for an item", '{ "id": "a", "items": [null] }'],
    ["text for a list", '{ "id": "a", "items": [], "tools": { "allow": "read" } }'],
    ["endless nesting", "[".repeat(100_000)],
  ])("leaves %s to the raw JSON, untouched", (_name, source) => {
    const draft = Draft.fromText(source);
    expect(draft.stack).toBeUndefined();
    expect(draft.with(["id"], "b").text).toBe(source);
  });
});

describe("any edits", () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\n\n  // above\n  ", " // beside\n", " /* inside */ ", "\r\n\t");
  const skeleton = `~{~"id"~:~"a"~,~"name":"N\\u00e9",~"parameters":{~"x":1.0,~"y":[~1,~2^~]^~},~"items":[~
    {"kind":"block",~"id":"p","enabled":true^~}~,~{"kind":"block","id":"q"},~{~"kind":"slot","id":"r"}^~]^~}~`;
  const texts = fc
    .tuple(fc.array(gap, { minLength: 30 }), fc.array(fc.constantFrom("", ","), { minLength: 6 }))
    .map(([gaps, commas]) =>
      skeleton.replace(/[~^]/g, (mark, at) => (mark === "~" ? gaps[at % 30]! : commas[at % 6]!)),
    );

  const moves: ((draft: Draft, stack: any, n: number) => Draft)[] = [
    (draft, _stack, n) => draft.with(["name"], n % 2 ? `name ${n}` : undefined),
    (draft, _stack, n) => draft.with(["parameters", "xyz"[n % 3]!], n % 2 ? [n] : undefined),
    (draft, { parameters = {} }, n) =>
      draft.with(["parameters"], withKeyRenamed(parameters, "xyz"[n % 3]!, "xyzw"[n % 4]!)),
    (draft, { items }, n) => draft.with(["items"], items.toSpliced(n % 3, 1)),
    (draft, { items }, n) => draft.with(["items"], items.toSpliced(n % 4, 0, { kind: "block", id: `new-${n}` })),
    (draft, { items }) => draft.with(["items"], items.toReversed()),
    (draft, { items }, n) => (items.length ? draft.with(["items", n % items.length, "id"], `id-${n}`) : draft),
    (draft, { items }, n) => (items.length ? draft.with(["items", n % items.length, "enabled"], n > 5, true) : draft),
  ];
  const edits = fc.array(fc.tuple(fc.constantFrom(...moves), fc.nat(11)), { maxLength: 8 });

  test("give a text that holds their value, and the first bytes when they end at the first value", async () => {
    await fc.assert(
      fc.property(texts, edits, (text, steps) => {
        let draft = Draft.fromText(text);
        for (const [move, n] of steps) {
          draft = move(draft, draft.stack, n);
          expect(sameJson(parseJsonc(draft.text), draft.stack), draft.text).toBe(true);
        }
        // Typed in anew, so that nothing but its value ties it to the text.
        const first = JSON.parse(JSON.stringify(parseJsonc(text)));
        for (const key of ["items", "parameters", "name"]) draft = draft.with([key], first[key]);
        expect(draft.text).toBe(text);
        expect(draft.with(["id"], "b").text).toBe(text.replace('"a"', '"b"'));
      }),
      { ...SEEDED, numRuns: 500 },
    );
  });

  test("that a reload interrupts still go on from the file's text", () => {
    const text = '{\n  "name": "A", // why\n  "id": "a",\n  "items": []\n}';
    const cleared = Draft.fromText(text).with(["name"], undefined).text;
    expect(Draft.resumed(cleared, text).with(["name"], "B").text).toBe(text.replace('"A"', '"B"'));
  });

  test("of a shown text leave the other line breaks as they are", () => {
    const source = "a\r\nb\nc\r\nd";
    const edits = ChangeSet.of(
      [
        { from: 1, insert: "!" },
        { from: 5, to: 6, insert: "\n\n" },
      ],
      shownText(source).length,
    );
    expect(withEdits(source, edits)).toBe("a!\r\nb\nc\r\n\r\nd");
  });
});

describe("undo", () => {
  test("takes typing in one field as one step, until a pause or another field", () => {
    const history = new UndoHistory<string>();
    history.record("start", "name", 0);
    history.record("typing", "name", 500);
    history.record("after a pause", "name", 5000);
    history.record("elsewhere", "id", 5001);
    const steps = Array.from({ length: 4 }, () => history.step("undo", () => ""));
    expect(steps).toEqual(["elsewhere", "after a pause", "start", undefined]);
  });

  test("forgets what could be redone once there is a new edit", () => {
    const history = new UndoHistory<string>();
    history.record("one");
    history.step("undo", () => "two");
    expect(history.canRedo).toBe(true);
    history.record("one");
    expect(history.canRedo).toBe(false);
  });
});
