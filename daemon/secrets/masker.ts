import type { Span } from "../../shared/diagnostics.ts";
import { matchesPattern } from "../../shared/policy.ts";
import {
  type Fingerprint,
  type Hit,
  type Masking,
  PLACEHOLDER,
  placeholderOf,
  type Secret,
  type SecretCount,
} from "../../shared/secrets.ts";
import type { SecretSettings } from "../../shared/secrets-schema.ts";
import { escapeRegExp } from "../../shared/text.ts";
import { type Credential, findCredentials } from "./detect.ts";
import type { SecretKey } from "./key.ts";
import { partFinder } from "./parts.ts";
import { findByPattern } from "./patterns.ts";
import { TextCache } from "./text-cache.ts";
import { formsOf, isOrdinary, standsAsPassword } from "./values.ts";

const PREFIX_CHARS = 8;
const NAME_CHARS = 48;
const SHORTEST_CREDENTIAL = 14;

export interface Masked {
  text: string;
  hits: Hit[];
}

export interface AllMasked<Value> {
  value: Value;
  hits: Hit[];
  /** False once the masker has learnt another value. */
  isCurrent: () => boolean;
}

type PartFinder = ReturnType<typeof partFinder>;

interface Matcher {
  prefixes: RegExp;
  /** Longest first. */
  byFirstChar: Map<string | undefined, [text: string, secret: Fingerprint][]>;
}

/** Finds secrets in texts, and knows the value of each placeholder. A value that is found once is masked everywhere. */
export class Masker {
  /** In the order in which they were learnt, since the first name of a value stays. */
  readonly secrets: Secret[] = [];
  private readonly prints = new Map<string, Fingerprint>();
  private readonly values = new Map<string, string>();
  private readonly byText = new Map<string, Fingerprint>();
  private readonly offered = new WeakSet<Secret>();
  private readonly allowed = new Set<string>();
  /** Each request repeats nearly all of the one before it. */
  private readonly searched = new TextCache<{ matcher?: Matcher; masked?: Masked; findParts?: PartFinder }>();
  private findParts?: PartFinder;
  private matcher?: Matcher;

  constructor(
    private readonly key: SecretKey,
    readonly settings: SecretSettings,
    remembered: Fingerprint[] = [],
  ) {
    for (const print of remembered) this.prints.set(print.id, print);
  }

  static of(key: SecretKey, { settings, remembered, secrets }: Masking): Masker {
    const masker = new Masker(key, settings, remembered);
    masker.learn(secrets);
    return masker;
  }

  /** All that have a placeholder, though the value of a remembered one may not have turned up yet. */
  get known(): Fingerprint[] {
    return [...this.prints.values()];
  }

  learn(secrets: Secret[]): void {
    for (const secret of secrets) {
      if (this.offered.has(secret)) continue;
      this.offered.add(secret);
      const isAllowed = this.settings.allow?.some(
        (pattern) => matchesPattern(pattern, secret.name) || matchesPattern(pattern, secret.text),
      );
      if (!isAllowed) this.add(secret);
      else if (!this.allowed.has(secret.text)) this.secrets.push(secret);
      if (isAllowed) for (const { text } of formsOf(secret)) this.allowed.add(text);
    }
  }

  /** Learns the secrets in these texts. It comes before `mask`, since a later text can tell what an earlier one holds. */
  async search(texts: string[]): Promise<void> {
    const fresh = [...new Set(texts.filter((text) => !this.searched.get(text)))];
    if (fresh.length) await this.discover(fresh);
    for (const text of fresh) this.searched.add(text, {});
    this.learnParts(texts);
    this.searched.endRound();
  }

  /** Looks for the remembered values that no file or variable holds any longer. */
  recover(texts: string[]): void {
    const lost = this.known.filter(({ id }) => !this.values.has(id));
    if (!lost.length) return;
    for (const { print, value } of texts.flatMap(this.key.finderOf(lost))) {
      const { name, source, form, isWord } = print;
      this.add({ name, source, form, isWord, text: value });
    }
  }

  /** Searches and masks each text that `build` passes through `mask`. It runs again until nothing new is learnt. */
  async maskAll<Value>(build: (mask: (text: string) => string) => Value): Promise<AllMasked<Value>> {
    const known = this.secrets.length;
    const unsearched: string[] = [];
    const hits: Hit[] = [];
    const value = build((text) => {
      const entry = this.searched.get(text);
      if (!entry?.findParts || entry.findParts !== this.findParts) unsearched.push(text);
      const masked = this.mask(text, entry);
      for (const hit of masked.hits) hits.push(hit);
      return masked.text;
    });
    await this.search(unsearched);
    const isCurrent = (): boolean => this.secrets.length === known;
    return isCurrent() ? { value, hits, isCurrent } : this.maskAll(build);
  }

  mask(text: string, entry = this.searched.get(text)): Masked {
    const matcher = (this.matcher ??= this.newMatcher());
    if (entry?.masked && entry.matcher === matcher) return entry.masked;
    const hits = this.hitsIn(text, matcher);
    const stretches = hits.map(
      ({ start, secret }, at) => text.slice(hits[at - 1]?.end ?? 0, start) + placeholderOf(secret),
    );
    const masked = { text: hits.length ? stretches.join("") + text.slice(hits.at(-1)?.end) : text, hits };
    if (entry) Object.assign(entry, { matcher, masked });
    return masked;
  }

  valueFor(placeholder: string): string | undefined {
    const print = this.printOf(placeholder);
    return print && this.values.get(print.id);
  }

  /** One row for each name and source, with the most hits first. What was only found in text needs a hit. */
  count(hits: Hit[]): SecretCount[] {
    const rows = new Map<string, SecretCount>();
    const rowOf = ({ name, source }: Fingerprint): SecretCount => {
      const row = rows.get(`${name} ${source}`) ?? { name, source, hits: 0 };
      rows.set(`${name} ${source}`, row);
      return row;
    };
    for (const print of this.prints.values()) if (!["detect", "patterns"].includes(print.source)) rowOf(print);
    for (const { secret } of hits) rowOf(secret).hits++;
    return [...rows.values()].sort((a, b) => b.hits - a.hits);
  }

  private add(secret: Secret): void {
    const isKnown = ({ text, isWord }: Secret): boolean =>
      this.byText.has(text) && (isWord || !this.byText.get(text)?.isWord);
    if (isKnown(secret)) return;
    this.secrets.push(secret);
    for (const written of formsOf(secret)) {
      if (isKnown(written)) continue;
      const { text, source, form, isWord } = written;
      const name = secret.name.replace(/[^\w-]+/g, "_").slice(0, NAME_CHARS);
      const id = this.key.idOf(text);
      const earlier = this.prints.get(id) ?? {
        name,
        source,
        form,
        isWord,
        id,
        chars: text.length,
        hint: this.key.hintOf(text),
      };
      const print = { ...earlier, isWord: earlier.isWord && isWord };
      this.prints.set(id, print);
      this.values.set(id, text);
      this.byText.set(text, print);
    }
    this.matcher = undefined;
    if (!secret.form) this.findParts = undefined;
  }

  /** Each text is searched again once there is a new value. */
  private learnParts(texts: string[]): void {
    const findParts = (this.findParts ??= partFinder(this.secrets.filter(({ text }) => this.byText.has(text))));
    for (const text of texts) {
      const entry = this.searched.get(text);
      if (!entry || entry.findParts === findParts) continue;
      entry.findParts = findParts;
      const parts = findParts(text);
      const wholes = parts.length ? this.mask(text).hits.filter(({ secret }) => secret.form !== "part") : [];
      const taken = parts.length ? [...wholes, ...this.placeholdersIn(text)] : [];
      for (const part of parts) if (!taken.some((other) => overlap(part, other))) this.add(part.secret);
    }
  }

  private async discover(texts: string[]): Promise<void> {
    this.recover(texts);
    for (const pattern of this.settings.patterns ?? []) {
      const found = findByPattern(pattern, texts);
      for (const [index, text] of texts.entries()) this.learnFrom(text, found[index] ?? [], "patterns");
    }
    if (this.settings.detect === false) return;
    for (const text of texts) {
      if (text.length >= SHORTEST_CREDENTIAL) this.learnFrom(text, await findCredentials(text), "detect");
    }
  }

  private learnFrom(text: string, found: Credential[], source: string): void {
    const taken = found.length ? this.placeholdersIn(text) : [];
    for (const { kind: name, ...span } of found) {
      // A slice would keep all of the text alive.
      const value = structuredClone(text.slice(span.start, span.end));
      const isAllowed = source === "detect" && [...this.allowed].some((allowed) => allowed.includes(value));
      if (!value.trim() || isAllowed || this.allowed.has(value) || taken.some((other) => overlap(span, other)))
        continue;
      this.learn([
        { name, source, text: value, ...(standsAsPassword(text, span) && isOrdinary(value) && { isWord: true }) },
      ]);
    }
  }

  private newMatcher(): Matcher {
    const entries = [...this.byText].sort(([a], [b]) => b.length - a.length);
    const prefixes = new Set(entries.map(([text]) => escapeRegExp(text.slice(0, PREFIX_CHARS))));
    return {
      prefixes: new RegExp([...prefixes].join("|") || "(?!)", "g"),
      byFirstChar: Map.groupBy(entries, ([text]) => text[0]),
    };
  }

  private hitsIn(text: string, { prefixes, byFirstChar }: Matcher): Hit[] {
    const hits: Hit[] = [];
    let taken: Span[] | undefined;
    prefixes.lastIndex = 0;
    for (let match; (match = prefixes.exec(text));) {
      const start = match.index;
      const [value = "", secret] =
        byFirstChar.get(text[start])?.find(([candidate, { isWord }]) => {
          const span = { start, end: start + candidate.length };
          if (!text.startsWith(candidate, start) || (isWord && !standsAsPassword(text, span))) return false;
          return !(taken ??= this.placeholdersIn(text)).some((other) => overlap(span, other));
        }) ?? [];
      if (secret) hits.push({ start, end: start + value.length, secret });
      prefixes.lastIndex = start + (value.length || 1);
    }
    return hits;
  }

  /** The model repeats placeholders, and they stay as they are. */
  private placeholdersIn(text: string): Span[] {
    return [...text.matchAll(PLACEHOLDER)]
      .filter(([placeholder]) => this.printOf(placeholder))
      .map(({ 0: placeholder, index }) => ({ start: index, end: index + placeholder.length }));
  }

  private printOf(placeholder: string): Fingerprint | undefined {
    const print = this.prints.get(placeholder.slice(placeholder.lastIndexOf(":") + 1, -1));
    return print && placeholderOf(print) === placeholder ? print : undefined;
  }
}

function overlap(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}
