import { type HistoryMessage, type Part, sizeOf, wrappedText } from "../../shared/conversation.ts";
import { forEachInRange, joinPieces, type Piece, type Plan } from "../../shared/plan.ts";
import type { PreviewMessage, RequestView, TokenUse } from "../../shared/preview.ts";
import { countTokens, messageTokens } from "./tokens.ts";

/** The result that Pi gives a tool call that has none. */
const NO_RESULT = "No result provided";

export interface SentHistory {
  message: HistoryMessage;
  parts: readonly (Part | null)[];
  rules: string[];
  itemId?: string;
}

/** The tool list, the system prompt or one message, as the provider gets it. */
export interface Unit {
  role: "tools" | PreviewMessage["role"];
  origin: string;
  tokens: number;
  images: number;
  /** The plan asks the provider to cache up to here. */
  isMarked?: boolean;
  /** The text that comes from no history message. It stands before that of `history`. */
  pieces: Piece[];
  history?: SentHistory;
}

/** A plan as the provider gets it. The preview, `diff`, the request log and the cache explanation all read this. */
export interface Description {
  /** The tools, the system prompt and then the messages: the order in which providers cache them. */
  units: Unit[];
  tokens: RequestView["tokens"];
  plan: Plan;
}

const NO_PIECES: Piece[] = [];

export function describe(plan: Plan): Description {
  const uses = new Map<string, TokenUse>();
  function tally(kind: TokenUse["kind"], id: string, tokens: number): number {
    const use = uses.get(`${kind} ${id}`) ?? { kind, id, tokens: 0 };
    if ((use.tokens += tokens)) uses.set(`${kind} ${id}`, use);
    return tokens;
  }
  function count(pieces: Piece[]): number {
    let tokens = 0;
    for (const { text, itemId, section } of pieces) {
      if (itemId !== undefined) tokens += tally("item", itemId, countTokens(text));
      else if (section) tokens += tally("pi", section, countTokens(text));
    }
    return tokens;
  }

  const definitions = plan.tools.map(({ definition }) => ({ text: `${definition}\n` }));
  const toolTokens = definitions.reduce((sum, { text }) => sum + tally("tools", "tools", countTokens(text)), 0);
  const units: Unit[] = [
    { role: "tools", origin: "pi", pieces: definitions, tokens: toolTokens, images: 0 },
    { role: "system", origin: "stack", pieces: plan.system, tokens: count(plan.system), images: 0 },
  ];
  const head = plan.conversation.find(({ role }) => role === "system");
  let position = 0;
  for (const entry of plan.entries) {
    if (entry.kind === "message") {
      const { pieces, role, imagesFrom = -1 } = entry;
      const images = imagesIn(plan.conversation[imagesFrom]?.parts ?? []);
      units.push({
        role: roleOf(role),
        origin: "stack",
        pieces,
        tokens: count(pieces),
        images,
        isMarked: plan.cacheMarks.includes(position++),
      });
      continue;
    }
    const { itemId } = entry;
    forEachInRange(entry, plan.conversation, (message, patch) => {
      const { parts = message.parts, rules = [], lead = NO_PIECES } = patch ?? {};
      const isMarked = plan.cacheMarks.includes(position++);
      if (message.role === "system" && (message === head || !plan.sendsUpdates || !message.wrapping)) return;
      const own = tally(itemId === undefined ? "history" : "item", itemId ?? "history", messageTokens(message, parts));
      const history = { message, parts, rules, itemId };
      const { role: origin } = message;
      units.push({
        role: roleOf(origin),
        origin,
        pieces: lead,
        tokens: count(lead) + own,
        images: imagesIn(parts),
        isMarked,
        history,
      });
    });
  }
  const total = [...uses.values()].reduce((sum, use) => sum + use.tokens, 0);
  return { units: withMissingResults(units), tokens: { total, uses: [...uses.values()] }, plan };
}

function roleOf(role: string): PreviewMessage["role"] {
  return role === "assistant" || role === "toolResult" || role === "system" ? role : "user";
}

function imagesIn(parts: SentHistory["parts"]): number {
  return parts.reduce((sum, part) => sum + Number(part?.type === "image"), 0);
}

export function callsIn({ history }: Unit): Extract<Part, { type: "toolCall" }>[] {
  return history?.parts.filter((part) => part?.type === "toolCall") ?? [];
}

/** Pi answers the calls that an abort left open, ahead of any system message that came meanwhile. */
function withMissingResults(units: Unit[]): Unit[] {
  const complete: Unit[] = [];
  let open: string[] = [];
  const held: Unit[] = [];
  const close = (): void => {
    const filler: Unit = { role: "toolResult", origin: "pi", pieces: [{ text: NO_RESULT }], tokens: 0, images: 0 };
    complete.push(...open.map(() => filler), ...held.splice(0));
    open = [];
  };
  for (const unit of units) {
    if (unit.role === "toolResult") open = open.filter((id) => id !== unit.history?.message.toolCallId);
    else if (unit.role !== "system" && (open.length || held.length)) close();
    if (unit.role === "assistant") open = callsIn(unit).map(({ id }) => id);
    (unit.role === "system" && open.length ? held : complete).push(unit);
  }
  close();
  return complete;
}

/** Throws for a history message whose text stayed in Pi. */
export function piecesOf({ pieces, history }: Unit): Piece[] {
  if (!history) return pieces;
  const { message, parts, rules, itemId } = history;
  const own = { text: wrappedText(message, parts), itemId, rules: rules.length ? rules : undefined };
  if (!pieces.length) return [own];
  return sizeOf(parts.filter((part) => part?.type === "text")) ? [...pieces, { text: "\n" }, own] : pieces;
}

/** A description with all of its text, as the preview shows it. */
export function requestView({ units, tokens, plan }: Description): RequestView {
  const messages = units.slice(2).map((unit): PreviewMessage => {
    const pieces = piecesOf(unit);
    const { role, origin, images } = unit;
    const toolCalls = callsIn(unit).map(({ name }) => name);
    return { role: roleOf(role), text: joinPieces(pieces), origin, pieces, toolCalls, images };
  });
  const { system, tools, ruleCounts, lore } = plan;
  return {
    system: joinPieces(system),
    systemPieces: system,
    messages,
    tools: tools.map(({ name }) => name),
    tokens,
    ruleCounts,
    lore,
  };
}
