import { describe, expect, test, vi } from "vitest";
import { createRegistry } from "../../../daemon/compiler/registry.ts";
import { moduleMacro, moduleSlot, packageMacro, type RenderInPi } from "../../../daemon/compiler/user-renderers.ts";
import type { MacroDefinition, SlotDefinition } from "../../../shared/module-api.ts";
import { compile, render } from "../../support/compile.ts";
import { brief, history, slot, validate } from "../../support/stacks.ts";

const V2 = { schemaVersion: 2 };

function macros(...definitions: MacroDefinition[]) {
  return { registry: createRegistry(definitions.map(moduleMacro)) };
}

function mine(renderer: MacroDefinition["render"]) {
  return macros({ name: "mine", render: renderer });
}

function fail(): never {
  throw new Error("broken");
}

describe("a module's macro", () => {
  test("expands only the arguments that it asks for", async () => {
    const situation = mine((ctx) => `${ctx.rawArgs[1]}|${ctx.expandJoinedArgs(1)}`);
    const { text } = await render("{{mine::{{setvar::x::set}}::{{cwd}}::b}}[{{getvar::x}}]", {}, situation);
    expect(text).toBe("{{cwd}}|/project::b[]");
  });

  test("runs at each use in schema 1, and once a turn in schema 2", async () => {
    let count = 0;
    const situation = mine(() => ++count);
    expect((await render("{{mine}}{{mine}}", {}, situation)).text).toBe("12");
    expect((await render("{{ mine }}{{ extensions.mine }}", V2, situation)).text).toBe("33");
  });

  test("may be async and give an object", async () => {
    const situation = mine(async () => ({ a: [1] }));
    expect((await render("{{upper::{{mine}}}}", {}, situation)).text).toBe('{"A":[1]}');
    expect((await render("{{ extensions.mine.a }}", V2, situation)).text).toBe("[1]");
  });

  test("cannot take an async macro as an argument", async () => {
    const situation = macros(
      { name: "outer", render: (ctx) => ctx.expandArg(0) },
      { name: "slow", render: async () => 1 },
    );
    const { text, diagnostics } = await render("{{outer::{{slow}}}}", {}, situation);
    expect(text).toBe("{{slow}}");
    expect(diagnostics[0]?.message).toContain("it is async");
    expect((await render("{{setvar::x::{{slow}}}}{{outer::{{x}}}}", {}, situation)).text).toBe("1");
  });

  test.each([
    ["throws", fail],
    ["rejects", async () => fail()],
    ["gives what is not JSON", () => 1n],
    ["stores what is not JSON", (ctx) => ctx.variables.set("session", "a", 1n)],
    ["changes the stack", (ctx) => (ctx.stack.id = "other")],
  ] satisfies [string, MacroDefinition["render"]][])(
    "that %s stays as text or costs its block",
    async (_, renderer) => {
      const diagnostics = [{ level: "error", code: "macro-failed" }];
      expect(await render("a {{mine}}", {}, mine(renderer))).toMatchObject({ text: "a {{mine}}", diagnostics });
      expect(await render("a {{mine}}", V2, mine(renderer))).toMatchObject({ text: "", diagnostics });
    },
  );

  test("that gives nothing is unresolved", async () => {
    const situation = mine(() => undefined);
    expect(await render("{{mine}}", {}, situation)).toMatchObject({ diagnostics: [{ code: "unknown-macro" }] });
  });

  test.each([
    [32, "32", undefined],
    [33, "", expect.stringContaining("deeper than the limit of 32")],
  ])("in a chain of %i dependencies prints %j", async (length, text, message) => {
    const chain = Array.from({ length }, (_, index): MacroDefinition => ({
      name: `m${index}`,
      dependencies: [`extensions.m${index + 1}`],
      render: ({ env }) => Number(env.extensions[`m${index + 1}`] ?? 0) + 1,
    }));
    const rendered = await render("{{ m0 }}", V2, macros(...chain));
    expect([rendered.text, rendered.diagnostics[0]?.message]).toEqual([text, message]);
  });

  test("that depends on itself fails", async () => {
    const situation = macros({ name: "a", dependencies: ["extensions.a"], render: () => "" });
    expect((await render("{{ a }}", V2, situation)).diagnostics[0]?.message).toContain("depends on itself (a > a)");
  });
});

describe("a module's slot", () => {
  const options = { heading: { type: "string", default: "Default" }, size: { type: "number", max: 3 } } as const;

  function withSlot(renderer: SlotDefinition["render"]) {
    return createRegistry([], [moduleSlot({ name: "mine", options, render: renderer })]);
  }

  test.each([
    ["its options' defaults", (ctx) => `${ctx.options.heading} ${ctx.format()}`, "Default plain", []],
    ["a number", () => 7, "7", []],
    ["a promise", async () => "later", "later", []],
    ["nothing", () => undefined, "BASE", []],
    ["an error", fail, "BASE", ["error slot-failed items[0].slot"]],
    [
      "a report",
      (ctx) => ctx.diagnostics.push({ level: "warning", message: "stale" }),
      "1",
      ["warning slot-report items[0].slot"],
    ],
  ] satisfies [string, SlotDefinition["render"], string, string[]][])(
    "may give %s",
    async (_, renderer, text, found) => {
      const items = [slot("mine", { format: "plain" })];
      const { system, diagnostics } = await compile({ items }, { registry: withSlot(renderer) });
      expect([system, brief(diagnostics)]).toEqual([text, found]);
    },
  );

  test("may reprint the user's message", async () => {
    const registry = withSlot((ctx) => `<${ctx.runtime.latestUserMessage}>`);
    const items = [history({ includeLastUserMessage: false }), slot("mine", {}, "user")];
    expect((await compile({ items }, { registry })).messages).toEqual(["user: <hello>"]);
  });

  test("has its options checked, with warnings only", () => {
    expect(brief(validate({ items: [slot("mine", { size: 4, headng: "" })] }, withSlot(fail)))).toEqual([
      "warning invalid-option items[0].options.size",
      "warning unknown-key items[0].options.headng",
    ]);
  });
});

test("a Pi package's macro gets expanded arguments, and its variables come back", async () => {
  const inPi = vi.fn<RenderInPi>(async () => ({ value: "done", variables: { turn: {}, session: { from: "Pi" } } }));
  const registry = createRegistry([packageMacro({ name: "remote" }, inPi)]);
  expect(await render("{{remote::{{cwd}}}}", {}, { registry })).toMatchObject({
    text: "done",
    variables: { from: "Pi" },
  });
  expect(inPi.mock.lastCall?.[0].call).toEqual({ kind: "macro", rawArgs: ["{{cwd}}"], args: ["/project"] });
});
