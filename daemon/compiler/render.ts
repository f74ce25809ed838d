import { type HistoryMessage, isDialogue, textOf, type TurnPlace } from "../../shared/conversation.ts";
import type { Variables } from "../../shared/json.ts";
import type { LoreTimer } from "../../shared/lore.ts";
import type { RenderedItem, RenderedTurn } from "../../shared/plan.ts";
import { toMacroText } from "../../shared/render-helpers.ts";
import type { Item, Stack } from "../../shared/stack-schema.ts";
import { quote } from "../../shared/text.ts";
import { expandRules, withExpandedRules } from "./dialects/sillytavern/rule-macros.ts";
import { renderLore } from "./lore/render.ts";
import { RuleRunner } from "./regex/runner.ts";
import { requestRules } from "./regex/selection.ts";
import { TurnState, type TurnInput } from "./turn-state.ts";
import { TemplateError } from "./template/ast.ts";
import { Evaluator } from "./template/evaluator.ts";
import { blockFailure, dialectOf, homeOf, templateOf } from "./dialects/index.ts";
import { rendererFailure } from "./user-renderers.ts";
import { finish, type Work } from "./work.ts";

type Output = Omit<RenderedItem, "itemId">;

/** Runs a stack's macros and slots, once for a turn. The session's variables come back as a changed copy. */
export async function renderTurn(
  input: Omit<TurnInput, "lastUserMessage" | "lastReply">,
  { lastUser }: TurnPlace,
): Promise<{ turn: RenderedTurn; variables: Variables; timers?: LoreTimer[] }> {
  const { stack, conversation } = input;
  const reply = conversation.findLast((message) => message.role === "assistant" && isDialogue(message));
  const lastUserMessage = quotableText(stack, conversation[lastUser]);
  const state = new TurnState({ ...input, lastUserMessage, lastReply: () => quotableText(stack, reply) });
  const rules = await finish(expandRules(state));
  const scanned = stack.$lorebooks?.length
    ? await finish(renderLore(state, withExpandedRules(stack, { rules })))
    : undefined;
  const items = await finish(renderItems(state));
  const added = state.lore.inHistory(stack);
  const turn: RenderedTurn = {
    items: [...items, ...added.map(({ output }) => output)],
    added: added.length ? added.map(({ item }) => item) : undefined,
    lore: scanned && { budget: scanned.budget, entries: state.lore.fired() },
    rules,
    findings: state.findings,
  };
  return { turn, variables: state.store.session, timers: scanned?.timers };
}

/** Request rules are for redaction, so a block that reprints the message must not get around them. */
function quotableText(stack: Stack, original: HistoryMessage | undefined): string {
  if (!original) return "";
  const { role, parts } = original;
  const message = { role, parts, rules: [] };
  const rules = requestRules(stack).filter((rule) => rule.stage === "history");
  new RuleRunner().run(rules, { messages: [message] });
  return textOf(message.parts) || (parts.some((part) => part.type === "image") ? "[image]" : "");
}

/** Hoisted system items come first, so that a message can read what any of them set. */
function inEvaluationOrder(stack: Stack): [number, Item][] {
  const { hoistsSystemItems } = dialectOf(stack);
  const rank = ([, item]: [number, Item]): number =>
    item.deferred ? 2 : Number(hoistsSystemItems && item.role !== "system");
  return [...stack.items.entries()].filter(([, item]) => item.enabled && item.role).sort((a, b) => rank(a) - rank(b));
}

function* renderItems(state: TurnState): Work<RenderedItem[]> {
  const rendered: RenderedItem[] = [];
  let chars = 0;
  for (const [index, item] of inEvaluationOrder(state.stack)) {
    state.readAs(homeOf(state.input.stack, item));
    state.path = ["items", index, item.kind === "block" ? "content" : "slot"];
    const output = item.kind === "block" ? yield* renderBlock(item, state) : yield* renderSlot(item, state);
    if (!output) continue;
    for (const piece of output.pieces) {
      piece.itemId = item.id;
      chars += piece.text.length;
    }
    state.checkSize(chars);
    rendered.push({ itemId: item.id, ...output });
  }
  return rendered;
}

function* renderBlock(item: Item, state: TurnState): Work<Output | undefined> {
  const { nodes, problems } = templateOf(state.stack, item);
  for (const { level, code, message, span } of problems) state.report(level, code, message, span);
  const evaluator = new Evaluator(dialectOf(state.stack), state);
  try {
    return { pieces: yield* evaluator.render(nodes), quotesUser: evaluator.quotesUser };
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const { level, code, message, span } = blockFailure(error);
    state.report(level, code, message, span);
    return undefined;
  }
}

function* renderSlot(item: Item, state: TurnState): Work<Output | undefined> {
  const slot = state.input.registry.slots.get(item.slot ?? "");
  if (!slot) state.report("warning", "unknown-slot", `${quote(item.slot)} is not a registered slot, so it is empty.`);
  if (!slot?.render) return undefined;
  try {
    const result = slot.render(item, state);
    if (typeof result === "string") return { pieces: [{ text: result }] };
    const text = toMacroText((yield* result) ?? "");
    return { pieces: [{ text }], quotesUser: state.holdsUserMessage(text) };
  } catch (error) {
    state.report("error", "slot-failed", rendererFailure(`Slot "${slot.name}"`, error));
    return undefined;
  }
}
