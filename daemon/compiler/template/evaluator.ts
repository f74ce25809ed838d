import { isRecord } from "../../../shared/json.ts";
import { joinPieces, type Piece } from "../../../shared/plan.ts";
import { toMacroText } from "../../../shared/render-helpers.ts";
import type { MacroCall, TurnState } from "../turn-state.ts";
import { rendererFailure } from "../user-renderers.ts";
import type { Work } from "../work.ts";
import { type Condition, type Expression, type Node, type Problem, TemplateError } from "./ast.ts";
import { FILTERS } from "./filters.ts";

/** A front end to the evaluator: how text is parsed, and what its names mean. */
export interface Language {
  /** Throws a TemplateError if the block cannot be used; adds lesser troubles to `problems`. */
  parse(source: string, problems: Problem[]): Node[];
  /** The expression's value, or undefined if it has none. */
  resolve(expression: Expression, call: MacroCall, state: TurnState): Work<unknown>;
  /** What to print for an expression that has no value, or whose macro failed. */
  fallBack(expression: Expression, state: TurnState, failure?: string): string;
  /** Whether the name's value differs from turn to turn. */
  isVolatile(name: string): boolean;
  /** A last pass over a block's output. */
  polish?(pieces: Piece[]): Piece[];
}

function isTruthy(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isRecord(value) ? Object.keys(value).length > 0 : Boolean(value);
}

/** Renders one block, in any syntax. What an expression prints is never scanned again. */
export class Evaluator {
  /** The block prints the user's last message. */
  quotesUser = false;
  /** What was read since the current outermost expression began. */
  private reads: { volatile?: string; userMessage?: boolean } = {};

  constructor(
    private readonly language: Language,
    private readonly state: TurnState,
  ) {}

  *render(nodes: Node[]): Work<Piece[]> {
    const output = { pieces: [], chars: 0 };
    yield* this.write(nodes, output, true);
    return this.language.polish?.(output.pieces) ?? output.pieces;
  }

  private *write(nodes: Node[], output: { pieces: Piece[]; chars: number }, outermost: boolean): Work<void> {
    for (const node of nodes) {
      if (node.type === "if") {
        yield* this.write((yield* this.holds(node)) ? node.then : node.else, output, outermost);
        continue;
      }
      if (outermost) this.reads = {};
      const text = node.type === "text" ? node.text : yield* this.print(node);
      if (!text) continue;
      this.state.checkSize((output.chars += text.length));
      output.pieces.push(node.type === "text" ? { text } : { text, macro: this.reads.volatile ?? node.name });
      if (outermost && node.type === "expression") this.quotesUser ||= this.isUserMessage(text);
    }
  }

  /** A filter may have changed the message, but a macro that only compared or stored it has not printed it. */
  private isUserMessage(text: string): boolean {
    if (!this.reads.userMessage) return this.state.holdsUserMessage(text);
    return text.length >= this.state.input.lastUserMessage.trim().length;
  }

  private *argument(nodes: Node[] = []): Work<string> {
    const output = { pieces: [], chars: 0 };
    yield* this.write(nodes, output, false);
    return joinPieces(output.pieces);
  }

  private *print(expression: Expression): Work<string> {
    const { value, failure } = yield* this.evaluate(expression);
    if (value === undefined) return this.language.fallBack(expression, this.state, failure);
    let filtered: unknown = value;
    for (const name of expression.filters) {
      const text = FILTERS.get(name)?.apply(filtered) ?? "";
      this.state.checkSize(text.length);
      filtered = text;
    }
    return toMacroText(filtered);
  }

  private *holds({ subject, comparison }: Condition): Work<boolean> {
    const { value, failure } = yield* this.evaluate(subject);
    const needsValue = typeof comparison?.to === "string";
    if (failure ?? (needsValue && value === undefined)) this.language.fallBack(subject, this.state, failure);
    if (!comparison) return isTruthy(value);
    const equal = needsValue ? value !== undefined && toMacroText(value) === comparison.to : (value ?? null) === null;
    return equal === comparison.equal;
  }

  private *evaluate(expression: Expression): Work<{ value?: unknown; failure?: string }> {
    const { name, args, rawArgs } = expression;
    if (this.language.isVolatile(name)) this.reads.volatile ??= name;
    const call = { rawArgs, arg: (index: number): Work<string> => this.argument(args[index]) };
    try {
      const value = yield* this.language.resolve(expression, call, this.state);
      if (value !== undefined && /^(runtime\.)?lastUserMessage$/i.test(name)) {
        this.reads.userMessage = this.state.userMessageRead = true;
      }
      return { value };
    } catch (error) {
      if (error instanceof TemplateError) throw error;
      return { failure: rendererFailure(`Macro "${name}"`, error) };
    }
  }
}
