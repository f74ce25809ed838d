/** Tries one rule of a stack by compiling requests with it and without it, so that it does here what it does in Pi. */
import { BENCH_PLACES, type BenchPlace, type BenchSample } from "../../../shared/bench.ts";
import { type HistoryMessage, placeOfNewTurn, textMessage, textOf } from "../../../shared/conversation.ts";
import type { Facts } from "../../../shared/facts.ts";
import type { RenderedTurn } from "../../../shared/plan.ts";
import type { Item, Rule, Stack } from "../../../shared/stack-schema.ts";
import { describe } from "../describe.ts";
import { viewsOf } from "../history.ts";
import { layOut, type RequestInput } from "../layout.ts";
import { PLACEHOLDER_MESSAGE, sampleToolTraffic } from "../samples.ts";
import { type BenchResult, tryRule } from "./bench.ts";
import { withExpandedRules } from "./macros.ts";
import { RuleRunner } from "./runner.ts";
import { finalizeRules } from "./selection.ts";

export interface RuleTrial {
  /** The texts that the rule changes. */
  results: BenchResult[];
  /** Where the stack sends text that the rule does not reach. */
  missed: BenchPlace[];
}

export interface TrialInput {
  stack: Stack;
  rule: Rule;
  facts: Facts;
  render(situation: Pick<RequestInput, "facts" | "conversation" | "place">): Promise<RenderedTurn>;
}

type Texts = Map<string, { role: string; text: string }>;
/** Compiles one request under the given rules. */
type Compile = (rules: Rule[]) => Texts;

const SYSTEM_ITEM: Item = { kind: "block", id: "(bench)", enabled: true, role: "system", content: "" };
const ROLES = { summary: "compactionSummary", bash: "bashExecution", reply: "assistant", message: "user" };
const MARK = "\uE000";

function withRules(stack: Stack, rules: Rule[]): Stack {
  return { ...stack, regex: { ...stack.regex, rules } };
}

/** A request's texts, under names that hold from one compile to the next. */
function textsOf(input: RequestInput): Texts {
  const texts: Texts = new Map();
  const add = (name: string, role: string, text: string): void =>
    void texts.set(name, { role, text: (texts.get(name)?.text ?? "") + text });
  for (const { role, origin, pieces, history } of describe(layOut(input).plan).units) {
    if (history) texts.set(`message ${history.message.key}`, { role: origin, text: textOf(history.parts) });
    for (const { itemId, section, text } of pieces) if (itemId ?? section) add(`${itemId} ${section}`, role, text);
  }
  return texts;
}

/** A message as Pi stores it, once the finalize rules have run. */
function stored(stack: Stack, message: HistoryMessage): HistoryMessage {
  const views = viewsOf([message]);
  new RuleRunner().run(finalizeRules(stack), { messages: views });
  return { ...message, parts: views.flatMap(({ parts }) => parts.filter((part) => part !== null)) };
}

/** A request with one text in the given place, and nothing of note in the others. */
async function sampleRequest(input: TrialInput, { text, place }: BenchSample): Promise<Compile> {
  const { facts } = input;
  const at = (here: string): string => (here === place.replace("followUp", "message") ? text : "…");
  const asked = Object.entries(ROLES).map(([here, role], key) => textMessage(key, role, at(here)));
  const traffic = sampleToolTraffic(at("toolResult")).map((message, index) => ({
    ...message,
    key: asked.length + index,
  }));
  const conversation = place === "followUp" || place === "toolResult" ? [...asked, ...traffic] : asked;
  const situation = { facts, conversation: asked, place: placeOfNewTurn(asked) };
  const rendered = await input.render(situation);
  const turn = {
    ...rendered,
    items: [...rendered.items, { itemId: SYSTEM_ITEM.id, pieces: [{ text: at("system"), itemId: SYSTEM_ITEM.id }] }],
  };
  return (rules) => {
    const stack = withRules({ ...input.stack, items: [...input.stack.items, SYSTEM_ITEM] }, rules);
    return textsOf({ ...situation, stack, turn, conversation: conversation.map((it) => stored(stack, it)) });
  };
}

async function missedBy(input: TrialInput): Promise<BenchPlace[]> {
  const probe = { ...input.rule, id: MARK, pattern: MARK, flags: "g", replace: "…", maxChars: undefined };
  const missed: BenchPlace[] = [];
  for (const place of BENCH_PLACES) {
    const texts = (await sampleRequest(input, { text: MARK, place }))([probe]);
    if ([...texts.values()].some(({ text }) => text.includes(MARK))) missed.push(place);
  }
  return missed;
}

function changesBy(rule: Rule, { regex }: Stack, compile: Compile): BenchResult[] {
  const turnOf = ({ effect, stage }: Rule): number => (effect === "finalize" ? 0 : stage === "history" ? 1 : 2);
  const inOrder = regex?.rules.toSorted((a, b) => turnOf(a) - turnOf(b)) ?? [];
  const earlier = inOrder.slice(
    0,
    inOrder.findIndex(({ id }) => id === rule.id),
  );
  const after = compile([...earlier, rule]);
  const changed = [...compile(earlier)].filter(([name, { text }]) => text !== (after.get(name)?.text ?? ""));
  return tryRule(
    rule,
    changed.map(([, before]) => before),
  ).map((result, index) => ({
    ...result,
    after: after.get(changed[index]?.[0] ?? "")?.text ?? "",
  }));
}

/** Tries the rule on a sample, or on the next request of a conversation. */
export async function tryInStack(input: TrialInput, subject?: BenchSample | HistoryMessage[]): Promise<RuleTrial> {
  const { stack, facts } = input;
  const missed = await missedBy(input);
  if (!subject) return { missed, results: [] };
  const messages = Array.isArray(subject) ? subject : [];
  const conversation = [...messages, textMessage(-1, "user", PLACEHOLDER_MESSAGE)];
  const situation = { facts, conversation, place: placeOfNewTurn(conversation) };
  const turn = await input.render(situation);
  const rule = withExpandedRules(withRules(stack, [input.rule]), turn).regex?.rules[0] ?? input.rule;
  if (Array.isArray(subject))
    return {
      missed,
      results: changesBy(rule, stack, (rules) => textsOf({ ...situation, turn, stack: withRules(stack, rules) })),
    };

  // The rest of the request is only there to hold the sample.
  const compile = await sampleRequest(input, subject);
  const marked = (await sampleRequest(input, { ...subject, text: MARK }))([]);
  const holders = [...marked].filter(([, { text }]) => text.includes(MARK)).map(([name]) => name);
  const ofSample: Compile = (rules) => new Map([...compile(rules)].filter(([name]) => holders.includes(name)));
  return { missed, results: changesBy(rule, stack, ofSample) };
}
