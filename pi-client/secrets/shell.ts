import { PLACEHOLDER } from "../../shared/secrets.ts";

/** No shell gives these a meaning, however often the command is parsed again. */
const INERT = /^[\w+/.][\w+/.=:@%-]*$/;
/** Their scripts do give punctuation a meaning. */
const EDITOR = /\b(?:sed|[gm]?awk|perl)\b/;
/** Programs that run none of their arguments or input. */
const TAKES_TEXT = new Set("echo printf cat tee grep head tail wc cd curl wget sha256sum".split(" "));

/** The text before a value that would be a command, or go on with a variable's name or an escape. */
const NOT_AN_ARGUMENT = /(?:(?:^|[;&|(`\n]|\b(?:eval|exec|then|do|else|sudo)[ \t])[ \t]*["']?|\$\{?\w*|\\)$/;
/** A word, an operator or blanks. A command with anything else is beyond this reader. */
const TOKEN = /(?:[\w+/.,=:@%~*?[\]-]|'[^']*'|"(?:[^"\\`$]|\\[^\n]|\$(?=[A-Za-z_]))*")+|&&|\|\||[;|\n]|\d?>>?|[ \t]+/gy;
const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"/g;

/** The quote that is open at a place where any value is certain to stay text. It is "" outside of quotes. */
function quoteAt(command: string, position: number): string | undefined {
  const tokens = [...command.matchAll(TOKEN)];
  if (tokens.reduce((length, [token]) => length + token.length, 0) < command.length) return undefined;
  let program: string | undefined;
  let [onlyTakesText, words] = [true, 0];
  let place: { quote: string; isAssigned: boolean; isFormat: boolean } | undefined;
  for (const { 0: token, index } of tokens) {
    if (/^[;&|\n]/.test(token)) [program, words] = [undefined, 0];
    if (/^(?:[;&|\s]|\d?>)/.test(token)) continue;
    const isAssigned = !program && /^[A-Za-z_]\w*=/.test(token);
    if (!isAssigned) words++;
    if (!isAssigned) onlyTakesText &&= TAKES_TEXT.has((program ??= token)) && !(program === "printf" && token === "-v");
    const offset = position - index;
    if (offset < 0 || offset >= token.length) continue;
    const quoted = [...token.matchAll(QUOTED)].find(
      (span) => span.index < offset && offset < span.index + span[0].length,
    );
    place = { quote: quoted?.[0][0] ?? "", isAssigned, isFormat: program === "printf" && words === 2 };
  }
  return place && !place.isFormat && (place.isAssigned || onlyTakesText) ? place.quote : undefined;
}

/** What to write for the placeholder at that position so that bash takes the value as text, if that is certain. */
export function asShellText(command: string, position: number, value: string): string | undefined {
  if (NOT_AN_ARGUMENT.test(command.slice(Math.max(position - 200, 0), position)) || value.startsWith("-"))
    return undefined;
  const plain = command.replace(PLACEHOLDER, (placeholder) => "_".repeat(placeholder.length));
  const isFormatted = value.includes("%") && /\bprintf\b/.test(plain);
  if (INERT.test(value) && !isFormatted && (/^[\w-]+$/.test(value) || !EDITOR.test(plain))) return value;
  const quote = quoteAt(command, position);
  return quote === undefined ? undefined : `${quote}'${value.replaceAll("'", String.raw`'\''`)}'${quote}`;
}
