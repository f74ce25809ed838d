import { type HistoryMessage, type Part, readText } from "../../shared/conversation.ts";
import { type Facts, type Section, SECTION_SEPARATOR } from "../../shared/facts.ts";
import { joinPieces, type Piece, type Plan } from "../../shared/plan.ts";
import { permits, type Policy } from "../../shared/policy.ts";
import { type HistoryView, viewOf } from "./history.ts";
import type { PlacedMessage } from "./placed.ts";
import { demandsOf } from "./providers.ts";
import { attributed, sectionPieces } from "./system-prompt.ts";

/** Pi stores its prompt as system messages: a first one, and then one for each change of sections or tools. */
export class SystemMessages {
  private readonly views: HistoryView[] = [];
  /** The prompt that the messages add up to. */
  private readonly current: Section[];

  constructor(conversation: HistoryMessage[]) {
    conversation.forEach((message, index) => message.role === "system" && this.views.push(viewOf(message, index)));
    this.current = replay(this.views);
  }

  /** The texts that later messages have replaced or removed. Some models are still sent them. */
  get superseded(): Section[] {
    const isCurrent = ({ text }: Section): boolean => this.current.some((section) => section.text === text);
    return this.views
      .flatMap(sectionsOf)
      .filter((section) => section.text && section.name !== CONTENT && !isCurrent(section));
  }

  say(system: Piece[]): boolean {
    return joinPieces(system) === joinPieces(sectionPieces(this.current));
  }

  declareDenied(policy: Policy | undefined): boolean {
    return this.views.some(({ parts }) => parts.some((part) => isDenied(part, policy)));
  }

  /** Leaves the messages as Pi has them, which caches better than their sum. */
  keep(system: Piece[], facts: Facts): Pick<Plan, "system" | "sendsUpdates"> {
    const sendsUpdates = demandsOf(facts).takesSystemUpdates;
    return { sendsUpdates, system: sendsUpdates ? attributed(replay(this.views.slice(0, 1)), system) : system };
  }

  /** Puts the whole prompt in the first message. The others keep only their changes of permitted tools. */
  fold(system: Piece[], policy: Policy | undefined): Pick<Plan, "system" | "sendsUpdates"> {
    const text = joinPieces(system);
    for (const view of this.views) {
      view.parts = view.parts.map((part) => (part?.type === "text" || isDenied(part, policy) ? null : part));
      if (view === this.views[0]) view.parts[0] = { type: "text", chars: text.length, text };
    }
    return { system, sendsUpdates: false };
  }

  /** Each change follows the newest message that came before it. The first leads, wherever an old session has it. */
  placeAmong(messages: PlacedMessage[]): PlacedMessage[] {
    const [head, ...changes] = this.views;
    const placed = head ? [head, ...messages] : messages;
    let position = placed.length;
    for (const change of changes.filter(({ parts }) => parts.some(Boolean)).reverse()) {
      const precedes = (message?: PlacedMessage): boolean =>
        !!message && "index" in message && message.index < change.index;
      while (position > 1 && !precedes(placed[position - 1])) position--;
      placed.splice(position, 0, change);
    }
    return placed;
  }
}

/** The name for a message's own text, which adds to the prompt and replaces nothing. */
const CONTENT = "content";

function isDenied(part: Part | null, policy: Policy | undefined): boolean {
  return part?.type === "tool" && !permits(policy, part.name);
}

function sectionsOf({ original }: HistoryView): Section[] {
  return original.parts.flatMap((part) =>
    part.type === "text" ? { name: part.section ?? CONTENT, text: readText(part) } : [],
  );
}

function replay(views: HistoryView[]): Section[] {
  const texts = new Map([[CONTENT, ""]]);
  for (const { name, text } of views.flatMap(sectionsOf)) {
    if (name === CONTENT) texts.set(name, [texts.get(name), text].filter(Boolean).join(SECTION_SEPARATOR));
    else if (text) texts.set(name, text);
    else texts.delete(name);
  }
  return [...texts].flatMap(([name, text]) => (text ? { name, text } : []));
}
