import { ForgeError } from "../../shared/errors.ts";
import type { Scene } from "../../shared/facts.ts";
import { isGreeting } from "../../shared/kept.ts";
import { printable, quote } from "../../shared/text.ts";
import type { CommandParts, Subcommand, Subcommands } from "./command.ts";

const CLEAR = "--clear";
const NOT_STORED = "Pi stores no conversation before its first message, so give that in the same command.";

/** Returns a caveat, if there is one. */
async function changeScene({ branch, selection, story, host }: CommandParts, change: Scene): Promise<string> {
  const option = [change.user, change.persona, change.authorsNote].find((text) => /^--\w/.test(text ?? ""));
  if (option)
    throw new ForgeError("BAD_REQUEST", `${quote(option)} is not understood. The only option is ${CLEAR}, by itself.`);
  branch.setScene(Object.fromEntries(Object.entries({ ...branch.scene, ...change }).filter(([, text]) => text)));
  if (!(await selection.resolve())) return " It is sent only while a stack is active.";
  return story.isUnopened && !host.ctx.hasUI ? ` ${NOT_STORED}` : "";
}

export const swipe: Subcommand["run"] = async ({ story }, _words, { ctx }) => {
  await story.swipe(ctx);
  return "";
};

export const STORY_COMMANDS: Subcommands = {
  greeting: {
    usage: "[N]",
    description: "Pick another greeting, before the first turn",
    async run({ story, selection, host }, [word]) {
      const rows =
        (await selection.resolve())?.greetings.map((words, index) => printable(`${index + 1}. ${words}`)) ?? [];
      if (word !== undefined || rows.length < 2 || !story.isUnopened)
        await story.greet(word === undefined ? undefined : Number(word));
      else {
        const picked = await host.ctx.ui.select("Open with which greeting?", rows);
        if (picked) await story.greet(rows.indexOf(picked) + 1);
      }
      return host.ctx.hasUI ? "" : NOT_STORED;
    },
  },
  note: {
    usage: "[TEXT|--clear]",
    description: "Set this conversation's author's note",
    completions: [CLEAR],
    async run(parts, _words, { text }) {
      const { authorsNote } = parts.branch.scene;
      if (!text)
        return authorsNote ? `Author's note: ${authorsNote}` : "There is no author's note. /preset note TEXT sets one.";
      const caveat = await changeScene(parts, { authorsNote: text === CLEAR ? "" : text });
      return text === CLEAR ? "The author's note is cleared." : `The author's note is set.${caveat}`;
    },
  },
  persona: {
    usage: "[NAME [TEXT]]",
    description: "Set your name and persona in this conversation",
    completions: [CLEAR],
    async run(parts, _words, { text }) {
      const { branch, story } = parts;
      const [, quoted, word, description] = /^(?:["“]([^"”]*)["”]|(\S+))\s*(.+)?$/s.exec(text) ?? [];
      if (/^["“]/.test(word ?? "")) throw new ForgeError("BAD_REQUEST", "Close the quote after the name.");
      const named = { user: quoted ?? word, persona: description ?? branch.scene.persona };
      const caveat = text && (await changeScene(parts, text === CLEAR ? { user: "", persona: "" } : named));
      // The greeting may call the user by name.
      if (text && story.isUnopened && branch.kept.some(isGreeting)) await story.greet();
      const { user, persona } = branch.scene;
      if (!user && !persona) return "The stack's own name and persona hold. /preset persona NAME TEXT sets yours.";
      return `You are ${user ?? "not named"}.${caveat}${persona ? `\n${persona}` : ""}`;
    },
  },
};
