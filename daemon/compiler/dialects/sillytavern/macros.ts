import { CHANCE_MACROS } from "./chance.ts";
import { CHARACTER_MACROS } from "./character.ts";
import { CHAT_MACROS } from "./chat.ts";
import { takes, type TavernMacro } from "./macro.ts";
import { TIME_MACROS } from "./time.ts";
import { variableMacros } from "./variables.ts";
import { dedent, TRIM_MARK } from "./whitespace.ts";

function repeating(name: string, text: string): TavernMacro {
  return {
    name,
    description: `One ${name}, or several.`,
    args: takes("count?"),
    expand([count = "1"], state) {
      if (!/^\d+$/.test(count)) return undefined;
      state.checkSize(Number(count));
      return text.repeat(Number(count));
    },
  };
}

const TEXT_MACROS: TavernMacro[] = [
  repeating("newline", "\n"),
  repeating("space", " "),
  { name: "noop", description: "Nothing.", silent: true, expand: () => "" },
  {
    name: "//",
    aliases: ["comment"],
    description: "A comment. The macros in it still run.",
    args: takes("text?"),
    silent: true,
    expand: () => "",
  },
  {
    name: "trim",
    description: "Removes the newlines around it. As a block, trims its text.",
    args: takes("text?"),
    expand: ([text]) => (text === undefined ? TRIM_MARK : dedent(text)),
  },
  {
    name: "reverse",
    description: "The text, backwards.",
    args: takes("text"),
    expand: ([text = ""]) => [...text].reverse().join(""),
  },
  // The syntax evaluates an if itself, because only one branch may run.
  { name: "if", description: "Its text, if the condition holds.", args: takes("condition", "text"), expand: () => "" },
  { name: "else", description: "Starts the other branch of an if.", silent: true, expand: () => "" },
];

export const TAVERN_MACROS: TavernMacro[] = [
  ...CHARACTER_MACROS,
  ...CHAT_MACROS,
  ...TEXT_MACROS,
  ...variableMacros(""),
  ...variableMacros("global"),
  ...CHANCE_MACROS,
  ...TIME_MACROS,
];

const BY_NAME = new Map(
  TAVERN_MACROS.flatMap((macro) => [macro.name, ...(macro.aliases ?? [])].map((name) => [name.toLowerCase(), macro])),
);

export function findMacro(name: string): TavernMacro | undefined {
  return BY_NAME.get(name.toLowerCase());
}
