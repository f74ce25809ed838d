import { BUILT_IN } from "../../shared/catalog.ts";
import type { Finding } from "../../shared/diagnostics.ts";
import type { MacroInfo } from "../../shared/module-api.ts";
import { PORTABLE_ID } from "../../shared/selector.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { quote } from "../../shared/text.ts";
import type { Expression, Node } from "./template/ast.ts";
import { FILTERS } from "./template/filters.ts";
import { VALUE_MACROS } from "./template/macros.ts";
import { isKnownPath } from "./template/paths.ts";
import { templateOf } from "./dialects/index.ts";

const SEGMENT = /^[A-Za-z_][\w-]*$/;
/** A filter macro gets these as they are printed, and a schema 2 filter gets their data. */
const NOT_TEXT = /^runtime\.(selectedTools|(tool|slot)(\.[\w-]+)?)$/;

/** Template source that prints `text`, whatever follows it. */
function literal(text: string): string {
  if (!/\{([{%]|$)/.test(text)) return text;
  return `{% raw %}${text.replace(/\{(?=%\s*endraw)/g, "{{% endraw %}{% raw %}")}{% endraw %}`;
}

/** Rewrites one schema 1 block as a schema 2 template with the same output, or says what prevents it. */
class BlockUpgrade {
  readonly obstacles: Pick<Finding, "message" | "span">[] = [];

  constructor(
    private readonly stack: Stack,
    private readonly macros: MacroInfo[],
  ) {}

  write(nodes: Node[] = []): string {
    return nodes.map((node) => this.node(node)).join("");
  }

  private node(node: Node): string {
    if (node.type === "text") return literal(node.text);
    if (node.type === "if") {
      const { subject, comparison } = node;
      const operand =
        comparison?.to === null ? "null" : comparison?.to.includes('"') ? `'${comparison.to}'` : `"${comparison?.to}"`;
      const test = comparison ? ` ${comparison.equal ? "==" : "!="} ${operand}` : "";
      return this.branch(`${this.value(subject) ?? this.refuse(subject)}${test}`, node.then, node.else);
    }
    const value = this.value(node);
    return value ? `{{ ${value} }}` : (this.conditional(node) ?? this.refuse(node));
  }

  /** The `path | filter` that prints what the expression prints. */
  private value({ name, args, rawArgs, filters }: Expression): string | undefined {
    const inner = args[0]?.length === 1 ? args[0][0] : undefined;
    if (FILTERS.has(name)) {
      const value = inner?.type === "expression" ? this.value(inner) : undefined;
      return value && !NOT_TEXT.test(value) ? `${value} | ${name}` : undefined;
    }
    const path = name === "getvar" || name === "var" ? this.parameter(rawArgs[0]) : this.path(name, args.length > 0);
    return path && [path, ...filters].join(" | ");
  }

  private path(name: string, hasArguments: boolean): string | undefined {
    const runtimeKey = VALUE_MACROS.get(name);
    if (runtimeKey) return `runtime.${runtimeKey}`;
    const macro = this.macros.find((known) => known.name === name);
    if (macro)
      return macro.source !== BUILT_IN && !hasArguments && SEGMENT.test(name) ? `extensions.${name}` : undefined;
    return (
      this.parameter(name) ?? (name.includes(".") && isKnownPath(name, this.stack, this.macros) ? name : undefined)
    );
  }

  private parameter(rawName = ""): string | undefined {
    const name = rawName.trim();
    return SEGMENT.test(name) && Object.hasOwn(this.stack.variables ?? {}, name) ? `parameters.${name}` : undefined;
  }

  private conditional({ name, args, rawArgs: [subject = "", expected = ""] }: Expression): string | undefined {
    const parameter = this.parameter(subject);
    if ((name === "iftools" || name === "ifslot") && SEGMENT.test(subject.trim())) {
      return this.branch(`runtime.${name === "iftools" ? "tool" : "slot"}.${subject.trim()}`, args[1], args[2]);
    }
    if (name === "ifvar" && parameter) return this.branch(`${parameter} != null`, args[1], args[2]);
    if (name === "ifeq" && parameter && !/["\n{]/.test(expected))
      return this.branch(`${parameter} == "${expected}"`, args[2], args[3]);
    return undefined;
  }

  private branch(test: string, then?: Node[], otherwise?: Node[]): string {
    return `{% if ${test} %}${this.write(then)}${otherwise?.length ? `{% else %}${this.write(otherwise)}` : ""}{% endif %}`;
  }

  private refuse({ name, raw, span }: Expression): string {
    const reason = /var$/.test(name) ? "schema 2 has no turn or session variables" : "it has no equal in schema 2";
    this.obstacles.push({ message: `${quote(raw)} cannot be upgraded: ${reason}.`, span });
    return raw;
  }
}

/** The new text of each block, by item index, and everything that stands in the way. */
export function upgradeBlocks(
  stack: Stack,
  macros: MacroInfo[],
): { contents: Map<number, string>; obstacles: Finding[] } {
  const contents = new Map<number, string>();
  const obstacles: Finding[] = [];
  const add = (obstacle: Pick<Finding, "message" | "span" | "path">): void => {
    obstacles.push({ ...obstacle, level: "error", code: "cannot-upgrade" });
  };
  if (stack.syntax) {
    add({ message: "cannot be upgraded: schema 2 has no equal for SillyTavern's macros.", path: ["syntax"] });
    return { contents, obstacles };
  }
  if (stack.extends ?? stack.items.some(({ file, template }) => file && template)) {
    add({ message: "A stack that extends another, or has a template in a file, must be upgraded by hand.", path: [] });
    return { contents, obstacles };
  }
  for (const [index, item] of stack.items.entries()) {
    if (item.kind !== "block" || item.template === false || item.content === undefined) continue;
    const { nodes, problems } = templateOf(stack, item);
    const upgrade = new BlockUpgrade(stack, macros);
    contents.set(index, upgrade.write(nodes));
    const all = [...problems.filter(({ level }) => level === "error"), ...upgrade.obstacles];
    for (const { message, span } of all) add({ message, span, path: ["items", index, "content"] });
  }
  for (const [index, { effect }] of stack.regex?.rules.entries() ?? []) {
    if (effect !== "display" && effect !== "both") continue;
    add({
      message: `"${effect}" is an error in schema 2. Remove the rule, or make it outgoing.`,
      path: ["regex", "rules", index, "effect"],
    });
  }
  if (!PORTABLE_ID.test(stack.id)) add({ message: "is not a valid id in schema 2. Rename the stack.", path: ["id"] });
  if (stack.parameters) add({ message: "is ignored now, and would take effect. Remove it.", path: ["parameters"] });
  return { contents, obstacles };
}
