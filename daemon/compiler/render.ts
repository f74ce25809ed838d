import { type HistoryMessage, isDialogue, placeOfNewTurn, textOf, type TurnPlace } from "../../shared/conversation.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import type { Variables } from "../../shared/json.ts";
import { type KeptMessage, START } from "../../shared/kept.ts";
import type { LoreTimer } from "../../shared/lore.ts";
import { joinPieces, type RenderedItem, type RenderedTurn } from "../../shared/plan.ts";
import { toMacroText } from "../../shared/render-helpers.ts";
import type { Item, Stack } from "../../shared/stack-schema.ts";
import { quote } from "../../shared/text.ts";
import { greetingOf, greetingOutputs, isGreetingItem } from "./greeting.ts";
import { renderLore } from "./lore/render.ts";
import { expandRules, withExpandedRules } from "./regex/macros.ts";
import { RuleRunner } from "./regex/runner.ts";
import { requestRules } from "./regex/selection.ts";
import { checkScene } from "./scene.ts";
import { TurnState, type TurnInput } from "./turn-state.ts";
import { TemplateError } from "./template/ast.ts";
import { Evaluator } from "./template/evaluator.ts";
import { blockFailure, dialectOf, homeOf, parseTemplate, templateOf } from "./dialects/index.ts";
import { rendererFailure } from "./user-renderers.ts";
import { finish, type Work } from "./work.ts";

type Output = Omit<RenderedItem, "itemId">;

export type RenderInput = Omit<TurnInput, "greeting" | "lastUserMessage" | "lastReply"> & { kept?: KeptMessage[] };

/** Runs a stack's macros and slots, once for a turn. The session's variables come back as a changed copy. */
export async function renderTurn(
  input: RenderInput,
  { lastUser }: TurnPlace,
): Promise<{ turn: RenderedTurn; variables: Variables; greeted: KeptMessage[]; timers?: LoreTimer[] }> {
  const { stack, facts, kept = [] } = input;
  const { greeted, variables, findings } = await renderGreeting(input);
  const state = stateOf({ ...input, kept: kept.concat(greeted), sessionVariables: variables }, lastUser);
  const rules = await finish(expandRules(state));
  const scanned = stack.$lorebooks?.length
    ? await finish(renderLore(state, withExpandedRules(stack, { rules })))
    : undefined;
  const items = await finish(renderItems(state, inEvaluationOrder(stack)));
  const inHistory = state.lore.inHistory(stack, await finish(expandTyped(facts.scene?.authorsNote ?? "", state)));
  const greeting = greetingOutputs(stack, state.input.greeting);
  const added = [...greeting.added, ...inHistory.map(({ item }) => item)];
  const turn: RenderedTurn = {
    items: [...items, ...greeting.outputs, ...inHistory.map(({ output }) => output)],
    added: added.length ? added : undefined,
    lore: scanned && { budget: scanned.budget, entries: state.lore.fired() },
    rules,
    findings: [...findings, ...state.findings, ...checkScene(stack, facts.scene)],
  };
  return { turn, variables: state.store.session, greeted, timers: scanned?.timers };
}

/** Makes the copies of the greeting that a conversation lacks, or that of a picked item, as before its first message. */
export async function renderGreeting(
  input: RenderInput,
  picked?: Item,
): Promise<{ greeted: KeptMessage[]; variables: Variables; findings: Finding[] }> {
  const { stack, kept = [], sessionVariables } = input;
  const due = picked ? [picked] : greetingOf(stack, kept).flatMap(({ item, copy }) => (copy ? [] : item));
  if (!due.length) return { greeted: [], variables: sessionVariables, findings: [] };
  const state = stateOf({ ...input, conversation: [], kept: [] }, -1);
  const outputs = await finish(renderItems(state, due));
  const greeted = due.filter(isGreetingItem).flatMap(({ id: itemId, role }) => {
    const { pieces } = outputs.find((output) => output.itemId === itemId) ?? {};
    return pieces ? { itemId, role, text: joinPieces(pieces), turn: START, stretch: 0, picked: picked && true } : [];
  });
  return { greeted, variables: state.store.session, findings: state.findings };
}

/** Runs the macros of a message that is about to join the conversation. The greeting's come first. */
export async function renderTyped(
  input: RenderInput,
  typed: string,
): Promise<{ text: string; variables: Variables; greeted: KeptMessage[] }> {
  const { conversation, kept = [] } = input;
  const { greeted, variables } = await renderGreeting(input);
  const { lastUser } = placeOfNewTurn(conversation);
  const state = stateOf({ ...input, kept: kept.concat(greeted), sessionVariables: variables }, lastUser);
  return { text: await finish(expandTyped(typed, state)), variables: state.store.session, greeted };
}

function stateOf({ kept = [], ...input }: RenderInput, lastUser: number): TurnState {
  const { stack, conversation } = input;
  const reply = conversation.findLast((message) => message.role === "assistant" && isDialogue(message));
  return new TurnState({
    ...input,
    greeting: greetingOf(stack, kept).flatMap(({ copy }) => copy ?? []),
    lastUserMessage: quotableText(stack, conversation[lastUser]),
    lastReply: () => quotableText(stack, reply),
  });
}

/** What the user typed is no part of the stack, so nothing is reported of it. What cannot run stays as it is. */
function* expandTyped(text: string, state: TurnState): Work<string> {
  const dialect = dialectOf(state.input.stack);
  if (!text || !dialect.expandsTyped) return text;
  const { nodes } = parseTemplate(dialect, text);
  const reported = state.findings.length;
  state.readAs(state.input.stack);
  const pieces = yield* new Evaluator(dialect, state).render(nodes);
  state.findings.length = reported;
  return nodes.length ? joinPieces(pieces) : text;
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
function inEvaluationOrder(stack: Stack): Item[] {
  const { hoistsSystemItems } = dialectOf(stack);
  const rank = (item: Item): number => (item.deferred ? 2 : Number(hoistsSystemItems && item.role !== "system"));
  return stack.items
    .filter((item) => item.enabled && item.role && !isGreetingItem(item))
    .sort((a, b) => rank(a) - rank(b));
}

function* renderItems(state: TurnState, items: Item[]): Work<RenderedItem[]> {
  const rendered: RenderedItem[] = [];
  let chars = 0;
  const indexes = new Map(state.stack.items.map((item, index) => [item, index]));
  for (const item of items) {
    state.readAs(homeOf(state.input.stack, item));
    state.path = ["items", indexes.get(item) ?? 0, item.kind === "block" ? "content" : "slot"];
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
