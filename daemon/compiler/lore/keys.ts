/** A key as it is tested. */
export interface Key {
  /** As the entry has it. */
  written: string;
  text: string;
  pattern?: RegExp;
}

export interface MatchOptions {
  caseSensitive: boolean;
  matchWholeWords: boolean;
}

/** A text with its lowercase form, which many keys share. */
export interface Searched {
  text: string;
  lowercase: string;
}

function patternOf(key: string): RegExp | undefined {
  const [, source, flags] = /^\/(.+)\/([gimsuy]*)$/s.exec(key) ?? [];
  if (source === undefined || /(?<!\\)\//.test(source)) return undefined;
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}

/** `/pattern/flags` is a regular expression if it compiles. All else is plain text. */
export function readKey(written: string, expanded = written): Key {
  const text = expanded.trim();
  return { written, text, pattern: patternOf(text) };
}

/** A word ends at anything but an ASCII letter, digit or underscore, and a phrase needs no borders at all. */
export function holdsKey(searched: Searched, key: string, { caseSensitive, matchWholeWords }: MatchOptions): boolean {
  const [text, wanted] = caseSensitive ? [searched.text, key] : [searched.lowercase, key.toLowerCase()];
  const needsBorders = matchWholeWords && !/\s/.test(wanted);
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
    if (!needsBorders || !/\w/.test(text.charAt(at - 1) + text.charAt(at + wanted.length))) return true;
  }
  return false;
}

/** The lowercase of a sigma depends on what follows it, which differs between a key and a text. */
function fold(text: string): string {
  return text.toLowerCase().replaceAll("ς", "σ");
}

const CODE_UNITS = 0x10000;

/** A trie of plain keys, so that a scan costs what the text is long, however many keys there are. */
export class KeyIndex<Owner> {
  /** From a node and a character to the next node. The root is 0. */
  private readonly edges = new Map<number, number>();
  private readonly owners = new Map<number, Owner[]>();

  add(key: string, owner: Owner): void {
    const folded = fold(key);
    let node = 0;
    for (let at = 0; at < folded.length; at++) {
      const edge = node * CODE_UNITS + folded.charCodeAt(at);
      node = this.edges.get(edge) ?? this.edges.size + 1;
      this.edges.set(edge, node);
    }
    const owners = this.owners.get(node);
    if (owners) owners.push(owner);
    else this.owners.set(node, [owner]);
  }

  /** The owners of the keys that the text has, in any case and even inside words. */
  search(text: string): Owner[] {
    const folded = fold(text);
    const ends = new Set<number>();
    for (let start = 0; start < folded.length; start++) {
      let node: number | undefined = 0;
      for (let at = start; at < folded.length; at++) {
        node = this.edges.get(node * CODE_UNITS + folded.charCodeAt(at));
        if (node === undefined) break;
        if (this.owners.has(node)) ends.add(node);
      }
    }
    return [...ends].flatMap((node) => this.owners.get(node) ?? []);
  }
}
