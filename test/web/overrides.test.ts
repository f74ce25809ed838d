import * as fc from "fast-check";
import { expect, test } from "vitest";
import { merge } from "../../shared/merge.ts";
import { Draft } from "../../web/draft/draft.ts";
import { type OwnEdit, ownEdits } from "../../web/draft/overrides.ts";
import { SEEDED } from "../support/properties.ts";

const item = (id: string, role = "system") => ({ kind: "block", id, role, content: id });
const BASE = {
  mode: "append",
  model: "a/b",
  lore: { books: ["coast"] },
  secrets: { env: false },
  items: [item("a"), item("b"), { ...item("c", "user"), keep: true }, item("d", "user")],
};
const CHILD = Draft.fromText('{ "id": "child", "extends": "base" }');

const shown = (draft: Draft, findings = []): any => merge(BASE, draft.stack, findings);

function edit(draft: Draft, ...change: OwnEdit): Draft {
  return ownEdits(BASE, draft.stack!, shown(draft), change).reduce((next, own) => next.with(...own), draft);
}

test.each<[OwnEdit, object]>([
  [[["mode"], undefined, "replace"], { mode: "replace" }],
  [[["model"], undefined, ""], {}],
  [
    [
      ["lore", "books"],
      ["coast", "sky"],
    ],
    { lore: { books: ["sky"] } },
  ],
  [[["secrets"], { env: false, detect: false }], { secrets: { detect: false } }],
  [[["items", 2, "keep"], undefined, false], { items: [{ id: "c", keep: false }] }],
  [[["items", 1, "content"], "", ""], { items: [{ id: "b", content: "" }] }],
])("%j stores only what differs", (change, own) => {
  expect(JSON.parse(edit(CHILD, ...change).text)).toEqual({ id: "child", extends: "base", ...own });
});

test("after any adding, moving, renaming and removing, the merge has the order that was shown", async () => {
  const step = fc.tuple(fc.constantFrom("add", "move", "rename", "remove"), fc.nat(), fc.nat());
  const property = fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
    let draft = CHILD;
    for (const [serial, [kind, a, b]] of steps.entries()) {
      const { items } = shown(draft);
      const [from, to] = [a % items.length, b % items.length];
      const isOwn = items[from].id.length > 1;
      const rest = items.toSpliced(from, 1);
      const wanted = {
        add: items.toSpliced(to, 0, item(`new${serial}`, a % 2 ? "user" : "system")),
        move: rest.toSpliced(to, 0, items[from]),
        rename: isOwn ? items.with(from, { id: `named${serial}` }) : items,
        remove: isOwn ? rest : items,
      }[kind];
      draft =
        kind === "rename" && isOwn
          ? edit(draft, ["items", from, "id"], `named${serial}`)
          : edit(draft, ["items"], wanted);
      const findings: never[] = [];
      expect(shown(Draft.fromText(draft.text), findings).items.map(({ id }: any) => id)).toEqual(
        wanted.map(({ id }: any) => id),
      );
      expect(findings).toEqual([]);
    }
  });
  await fc.assert(property, SEEDED);
});
