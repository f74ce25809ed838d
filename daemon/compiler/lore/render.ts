import { isDialogue, textOf } from "../../../shared/conversation.ts";
import type { LoreTimer } from "../../../shared/lore.ts";
import { CARD_TEXTS, entryTitle } from "../../../shared/lorebook.ts";
import { joinPieces } from "../../../shared/plan.ts";
import type { Rule, Stack } from "../../../shared/stack-schema.ts";
import { mayHoldMacros, quote } from "../../../shared/text.ts";
import { parseTemplate, PORTABLE_DIALECT } from "../dialects/index.ts";
import { speakersOf } from "../dialects/sillytavern/character.ts";
import { viewsOf } from "../history.ts";
import { RuleRunner } from "../regex/runner.ts";
import { LORE_ROLE, outgoingRules } from "../regex/selection.ts";
import { Evaluator } from "../template/evaluator.ts";
import { TurnState } from "../turn-state.ts";
import type { Work } from "../work.ts";
import { type Activated, Activation } from "./activation.ts";
import { type Key, readKey } from "./keys.ts";
import { TurnLore } from "./placement.ts";
import { Scan } from "./scan.ts";
import { type Entry, type Shelf, shelfOf } from "./shelf.ts";
import { Timers } from "./timers.ts";

const SHARE_OF_CONTEXT = 0.25;

/** Decides which entries a turn has, and runs their macros. `ruled` is the stack with its rules' macros expanded. */
export function* renderLore(state: TurnState, ruled: Stack): Work<{ budget?: number; timers: LoreTimer[] }> {
  const { stack, facts, input } = state;
  const shelf = shelfOf(input.stack);
  const rules = outgoingRules(ruled, "history");
  // What is only scanned must set no variables.
  const scratch = new TurnState(input);
  const now = input.greeting.length + input.conversation.filter(isDialogue).length + (input.lore?.compacted ?? 0);
  const timers = new Timers(input.lore?.timers ?? [], shelf, now);

  const scan = new Scan(shelf.index, yield* expandKeys(shelf, scratch));
  const mentioned = latestMessages(shelf, rules, scratch).flatMap((text, depth) => scan.add(text, { depth }));
  for (const card of shelf.cardTexts) {
    const text = yield* expandText(`{{${CARD_TEXTS[card]}}}`, scratch);
    if (text) mentioned.push(...scan.add(text, { card }));
  }
  const budget = stack.lore?.budget ?? (facts.model && Math.round(facts.model.contextWindow * SHARE_OF_CONTEXT));
  const activated = yield* new Activation({
    shelf,
    scan,
    timers,
    budget: budget ?? Infinity,
    random: input.random,
    applies: (entry) => isTriggered(entry, input.generation) && fitsCharacter(entry, stack),
    expand: (entry) => expandContent(entry, state),
  }).run(mentioned);

  const admitted = activated.filter(({ isCut }) => !isCut);
  rewrite(admitted, rules);
  state.lore = new TurnLore(activated);
  return { budget, timers: timers.after(admitted.map(({ entry }) => entry)) };
}

function isTriggered({ triggers }: Entry, generation = "normal"): boolean {
  return !triggers.length || triggers.includes(generation);
}

/** SillyTavern names a card's file after the character. */
function fitsCharacter({ characterFilter: filter }: Entry, stack: Stack): boolean {
  if (!filter) return true;
  const passes = (listed: string[], own: string[]): boolean =>
    !listed.length || own.some((name) => listed.includes(name)) !== filter.isExclude;
  return passes(filter.names, [speakersOf(stack).char]) && passes(filter.tags, stack.lore?.characterTags ?? []);
}

/** A lorebook has SillyTavern's macros, whatever the syntax of its stack. */
function* expandText(text: string, state: TurnState): Work<string> {
  if (!mayHoldMacros(text)) return text;
  const { nodes, problems } = parseTemplate(PORTABLE_DIALECT, text);
  for (const { level, code, message } of problems) state.report(level, code, message);
  return joinPieces(yield* new Evaluator(PORTABLE_DIALECT, state).render(nodes));
}

function* expandContent(entry: Entry, state: TurnState): Work<string> {
  const firstFinding = state.findings.length;
  const path = (state.path = ["lore", "books", state.stack.lore?.books?.indexOf(entry.book) ?? 0]);
  const text = yield* expandText(entry.content, state);
  for (const finding of state.findings.slice(firstFinding).filter((found) => found.path === path)) {
    Object.assign(finding, { message: `In ${quote(entryTitle(entry))}: ${finding.message}`, span: undefined });
  }
  return text;
}

function* expandKeys({ macroKeys }: Shelf, state: TurnState): Work<Map<string, Key>> {
  const keys = new Map<string, Key>();
  for (const written of macroKeys) keys.set(written, readKey(written, yield* expandText(written, state)));
  return keys;
}

/** The chat as the history rules leave it, newest first, as far back as any entry looks. */
function latestMessages({ scanDepth, settings }: Shelf, rules: Rule[], state: TurnState): string[] {
  const { stack, input } = state;
  let missing = scanDepth;
  const from = input.conversation.findLastIndex((message) => isDialogue(message) && --missing <= 0);
  const views = viewsOf(input.conversation, { from: Math.max(from, 0) });
  const greetings = (from < 0 ? input.greeting : []).map(({ role, text }) => ({ role, pieces: [{ text }] }));
  new RuleRunner().run(rules, { messages: [...greetings, ...views] });
  const { user, char } = speakersOf(stack);
  return [
    ...greetings.map(({ role, pieces }) => ({ role, text: joinPieces(pieces) })),
    ...views.filter(({ original }) => isDialogue(original)).map(({ role, parts }) => ({ role, text: textOf(parts) })),
  ]
    .map(({ role, text }) => (settings.speakerNames ? `${role === "user" ? user : char}: ${text}` : text).trim())
    .reverse();
}

/** Runs the rules that name lore among their roles. Their depths count only for entries that have one. */
function rewrite(activated: Activated[], historyRules: Rule[]): void {
  const rules = historyRules.filter(({ roles }) => roles?.includes(LORE_ROLE));
  if (!rules.length) return;
  const byDepth = Map.groupBy(activated, ({ entry }) => (entry.position === "depth" ? entry.depth : undefined));
  for (const [depth, group] of byDepth) {
    const reaching = rules
      .filter(
        ({ minDepth = 0, maxDepth = Infinity }) => depth === undefined || (minDepth <= depth && depth <= maxDepth),
      )
      .map((rule) => ({ ...rule, minDepth: undefined, maxDepth: undefined, maxMessages: undefined }));
    const messages = group.map((target) => ({ target, role: LORE_ROLE, pieces: [{ text: target.text }] }));
    new RuleRunner().run(reaching, { messages });
    for (const { target, pieces } of messages) target.text = joinPieces(pieces);
  }
}
