import { describe, expect, test } from "vitest";
import { Draft } from "../../web/draft/draft.ts";
import { UndoHistory } from "../../web/draft/undo.ts";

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
