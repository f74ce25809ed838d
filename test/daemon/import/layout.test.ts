import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assistant, call, result, user } from "../../support/conversation.ts";
import { SEEDED } from "../../support/properties.ts";
import { card, HISTORY, inChat, marker, order, preset, prompt, sent, upload } from "../../support/tavern.ts";

const CHAT = [user("one"), assistant("two"), user("three")];

/** The request's texts, without their roles. */
async function texts(prompts: { identifier: string }[], settings: object = {}): Promise<string[]> {
  return (await sent(preset(prompts, settings), { conversation: CHAT })).map((line) => line.replace(/^\w+: /, ""));
}

describe("system prompts", () => {
  test("keep their place as user items after a message or the history", async () => {
    const file = preset([prompt("a"), prompt("b", { role: "assistant" }), prompt("c"), HISTORY, prompt("d")]);
    expect(await sent(file)).toEqual(["system: a", "assistant: b", "user: c", "user: hello", "user: d"]);
  });

  test("follow a message only in the turns in which it has text", async () => {
    const file = preset([prompt("{{getvar::aside}}", { role: "user" }), prompt("a"), HISTORY]);
    expect(await sent(file)).toEqual(["system: a", "user: hello"]);
    expect(await sent(file, { variables: { aside: "psst" } })).toEqual(["user: psst", "user: a", "user: hello"]);
  });

  test("squash with one newline, but not into the new-chat line or a user prompt", async () => {
    const prompts = [prompt("a"), prompt("b "), HISTORY, inChat("c", 0), prompt("d"), prompt("e", { role: "user" })];
    expect(await texts(prompts, { squash_system_messages: true, new_chat_prompt: "new" })).toEqual([
      "a\nb \n\nnew",
      ...["one", "two", "three"],
      "c\nd",
      "e",
    ]);
  });
});

describe("in-chat prompts", () => {
  test("go before the last N messages, and do not count themselves", async () => {
    const prompts = [inChat("d0", 0), inChat("d1", 1), HISTORY, prompt("after"), inChat("d2", 2)];
    expect(await texts(prompts)).toEqual(["one", "d2", "two", "d1", "three", "d0", "after"]);
  });

  test("land at the top of the history if too deep, deepest first", async () => {
    const prompts = [inChat("d4", 4), inChat("d9", 9), HISTORY];
    expect(await texts(prompts, { new_chat_prompt: "new" })).toEqual(["new", "d9", "d4", "one", "two", "three"]);
  });

  test("go by order within a depth, then assistant, user, system", async () => {
    const prompts = [
      HISTORY,
      inChat("late", 0, { injection_order: 101, role: "assistant" }),
      inChat("system", 0),
      inChat("user", 0, { role: "user", injection_order: 100 }),
      inChat("assistant", 0, { role: "assistant" }),
      inChat("early", 0, { injection_order: 0 }),
    ];
    expect((await texts(prompts)).slice(3)).toEqual(["early", "assistant", "user", "system", "late"]);
  });

  test("merge if depth, order and role are equal, and are then trimmed", async () => {
    expect((await texts([inChat(" a ", 0), HISTORY, inChat("{{noop}}", 0), inChat(" b\n", 0)])).at(-1)).toBe("a \n b");
  });

  test("are lost with a depth in quotes, or with no role", async () => {
    expect(await texts([inChat("a", "1"), inChat("b", 1, { role: undefined }), HISTORY])).toHaveLength(CHAT.length);
  });

  test("may be markers", async () => {
    const file = preset([
      marker("scenario", { role: "assistant", injection_position: 1, injection_depth: 0 }),
      HISTORY,
    ]);
    expect(await sent(file, { card: upload(card({ scenario: "Dusk." })) })).toEqual([
      "user: hello",
      "assistant: Dusk.",
    ]);
  });

  test("never part a tool call from its result", async () => {
    const conversation = [user("one"), assistant(call("read")), result("read"), user("two")];
    const request = await sent(preset([HISTORY, inChat("note", 2)]), { conversation });
    expect(request.slice(1, 4)).toEqual(["user: note", "assistant: [calls read]", "toolResult: done"]);
  });
});

test("with the history off, only the user's last message is sent of it, and no in-chat prompt", async () => {
  const off = { prompt_order: [order(100001, "-chatHistory", "a", "b")], new_chat_prompt: "new" };
  expect(await texts([inChat("a", 0), prompt("b")], off)).toEqual(["b", "three"]);
  const quoting = prompt("<{{lastUserMessage}}>", { identifier: "b", role: "user" });
  expect(await texts([inChat("a", 0), quoting], off)).toEqual(["<three>"]);
});

describe("any list of prompts", () => {
  const ROLES = ["assistant", "user", "system"];
  const entries = fc.array(
    fc.record({
      role: fc.constantFrom(...ROLES),
      enabled: fc.constantFrom(true, true, false),
      isEmpty: fc.constantFrom(false, false, false, true),
      depth: fc.option(fc.nat(4), { nil: undefined, freq: 2 }),
      rank: fc.constantFrom(0, 100, 100),
    }),
    { maxLength: 12 },
  );
  type Entry = (typeof entries extends fc.Arbitrary<(infer One)[]> ? One : never) & { text: string };
  interface Message {
    role: string;
    text: string;
  }

  function injected(prompts: Entry[], depth: number): Message[] {
    return [0, 100].flatMap((rank) =>
      ROLES.flatMap((role) => {
        const equals = prompts.filter((one) => one.depth === depth && one.rank === rank && one.role === role);
        return equals.length ? [{ role, text: equals.map(({ text }) => text).join("\n") }] : [];
      }),
    );
  }

  /** SillyTavern's rules, written out plainly and apart from the importer. */
  function expected(prompts: Entry[], historyAt: number, squash: boolean): string[] {
    const live = (list: Entry[]) => list.filter(({ enabled, isEmpty }) => enabled && !isEmpty);
    const relative = (list: Entry[]) => live(list).filter(({ depth }) => depth === undefined);
    const chat = [undefined, undefined, "user: one", "assistant: two", "user: three"].flatMap((line, index) => {
      const [role = "", text = ""] = line?.split(": ") ?? [];
      return [...(line ? [{ role, text }] : []), ...injected(live(prompts), 4 - index)];
    });
    const before = relative(prompts.slice(0, historyAt));
    const opener = { role: "system", text: "new" };
    const messages: Message[] = [];
    for (const message of [...before, opener, ...chat, ...relative(prompts.slice(historyAt))]) {
      const last = messages.at(-1);
      const joins = [last, message].every((one) => one?.role === "system" && one.text !== "new");
      if (squash && last && joins) last.text += `\n${message.text}`;
      else messages.push({ ...message });
    }
    const split = messages.findIndex((one, index) => one.role !== "system" || messages[index - 1]?.text === "new");
    const system = messages.slice(0, split).map(({ text }) => text);
    const rest = messages.slice(split).map(({ role, text }) => `${role === "system" ? "user" : role}: ${text}`);
    return system.length ? [`system: ${system.join("\n\n")}`, ...rest] : rest;
  }

  test("is sent as SillyTavern sends it", async () => {
    const property = fc.asyncProperty(entries, fc.nat(12), fc.boolean(), async (drawn, historyAt, squash) => {
      const list = drawn.map((entry, index) => ({ ...entry, text: `p${index}` }));
      const prompts = list.map(({ text, role, isEmpty, depth, rank }) => {
        const fields = { role, injection_order: rank, ...(isEmpty && { content: "{{// nothing}}" }) };
        return depth === undefined ? prompt(text, fields) : inChat(text, depth, fields);
      });
      const names = list.map(({ text, enabled }) => (enabled ? text : `-${text}`));
      const file = preset(prompts.toReversed(), {
        prompt_order: [order(100001, ...names.toSpliced(historyAt, 0, "chatHistory"))],
        squash_system_messages: squash,
        new_chat_prompt: "new",
      });
      expect(await sent(file, { conversation: CHAT })).toEqual(expected(list, historyAt, squash));
    });
    await fc.assert(property, SEEDED);
  });
});
