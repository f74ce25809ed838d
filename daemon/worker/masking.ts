import type { Writable } from "node:stream";
import { LRUCache } from "lru-cache";
import type { Finding } from "../../shared/diagnostics.ts";
import { SECTION_SEPARATOR } from "../../shared/facts.ts";
import { joinPieces, type Piece } from "../../shared/plan.ts";
import type { RequestView } from "../../shared/preview.ts";
import { type Hit, type Masking, placeholderOf, SECRETS_NOTE, SECRETS_SECTION } from "../../shared/secrets.ts";
import type { SecretSettings } from "../../shared/secrets-schema.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import type { BenchResult } from "../compiler/regex/bench.ts";
import { countTokens } from "../compiler/tokens.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { SecretKey } from "../secrets/key.ts";
import { Masker } from "../secrets/masker.ts";
import { SecretSources } from "../secrets/sources.ts";

const KEPT_MASKERS = 4;

export type Show = (text: string) => string;

/** A placeholder is a piece of its own, and has the origin of the piece in which its value began. */
function maskPieces(pieces: Piece[], hits: Hit[]): Piece[] {
  if (!hits.length) return pieces;
  const text = joinPieces(pieces);
  const masked: Piece[] = [];
  let [position, end, next] = [0, 0, 0];
  for (const piece of pieces) {
    end += piece.text.length;
    for (let hit = hits[next]; hit && hit.start < end; hit = hits[++next]) {
      masked.push({ ...piece, text: text.slice(position, hit.start) });
      masked.push({ ...piece, text: placeholderOf(hit.secret), secret: hit.secret.name });
      position = hit.end;
    }
    masked.push({ ...piece, text: text.slice(position, end) });
    position = Math.max(position, end);
  }
  return masked.filter((piece) => piece.text);
}

/** Where an offset lies once the text is masked. One inside a value moves to that side of its placeholder. */
function shifted(offset: number, hits: Hit[], side: "start" | "end"): number {
  let shift = 0;
  for (const { start, end, secret } of hits) {
    if (offset <= start) break;
    if (offset < end && side === "start") return start + shift;
    shift += placeholderOf(secret).length - (end - start);
    if (offset < end) return end + shift;
  }
  return offset + shift;
}

/** Masks what the daemon shows of a request, with the masker that the Pi runs on the request itself. */
export class Maskers {
  private readonly recent = new LRUCache<string, Masker>({ max: KEPT_MASKERS });

  constructor(private readonly paths: Pick<Paths, "project" | "state">) {}

  /** With no Pi there is no environment to read. */
  withoutPi(settings: SecretSettings | undefined): Masking | undefined {
    return settings && { settings, secrets: new SecretSources(this.paths.project, settings).read(), remembered: [] };
  }

  /** Comes before users' modules run, since they may print what they are given. */
  expect(masking: Masking | undefined): void {
    if (masking) this.maskerFor(masking);
  }

  /** Masks what this thread prints, which is the daemon's log. What cannot be masked is dropped. */
  guard(stream: Writable): void {
    const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
    let queue: Promise<unknown> = Promise.resolve();
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
      if (!this.recent.size) return write(chunk, ...rest);
      const masked = queue.then(() => this.maskedByAll(Buffer.from(chunk).toString()));
      queue = masked.catch(() => "").then((text) => write(text, ...rest));
      return true;
    };
  }

  /** `build` may run more than once. */
  async showing<Result>(masking: Masking | undefined, build: (show: Show) => Result): Promise<Result> {
    return masking ? (await this.maskerFor(masking).maskAll(build)).value : build((text) => text);
  }

  /** `sources` are the conversation's texts before the rules, which the Pi searches too. */
  async view(masking: Masking | undefined, view: RequestView, sources: () => string[]): Promise<RequestView> {
    if (!masking) return view;
    const texts = [view.system, ...view.messages.map(({ text }) => text)];
    const masker = await this.searching(masking, texts.concat(sources()));
    const hits = texts.map((text) => masker.mask(text).hits);
    const systemPieces = [
      ...maskPieces(view.systemPieces, hits[0] ?? []),
      ...(view.system ? [{ text: SECTION_SEPARATOR }] : []),
      { text: SECRETS_NOTE, section: SECRETS_SECTION },
    ];
    const messages = view.messages.map((message, index) => {
      const pieces = maskPieces(message.pieces, hits[index + 1] ?? []);
      return { ...message, pieces, text: joinPieces(pieces) };
    });
    const note = { kind: "pi", id: "secrets", tokens: countTokens(SECRETS_NOTE) } as const;
    const tokens = { total: view.tokens.total + note.tokens, uses: [...view.tokens.uses, note] };
    return {
      ...view,
      system: joinPieces(systemPieces),
      systemPieces,
      messages,
      tokens,
      secrets: masker.count(hits.flat()),
    };
  }

  /** A stack's file is committed, and its versions are kept as they were written. */
  async findIn({ secrets, items }: Stack): Promise<Finding[]> {
    const masking = this.withoutPi(secrets);
    const texts = items.map(({ content = "" }) => content);
    const masker = masking && (await this.searching(masking, texts));
    return texts.flatMap((text, index): Finding[] => {
      const [hit] = masker?.mask(text).hits.filter(({ secret }) => secret.source !== "patterns") ?? [];
      const message = `holds the secret ${hit?.secret.name}. Requests mask it, but the file and its kept versions do not. Take it out.`;
      return hit
        ? [
            {
              level: "warning",
              code: "secret-in-stack",
              path: ["items", index, "content"],
              span: { start: hit.start, end: hit.end },
              message,
            },
          ]
        : [];
    });
  }

  /** Rules run on the real text, so their matches move with it. */
  async bench(masking: Masking | undefined, results: BenchResult[]): Promise<BenchResult[]> {
    if (!masking) return results;
    const masker = await this.searching(
      masking,
      results.flatMap(({ before, after }) => [before, after]),
    );
    return results.map((result) => {
      const { text: before, hits } = masker.mask(result.before);
      const matches = result.matches.map(({ start, end }) => ({
        start: shifted(start, hits, "start"),
        end: shifted(end, hits, "end"),
      }));
      return { ...result, before, after: masker.mask(result.after).text, matches };
    });
  }

  private async maskedByAll(text: string): Promise<string> {
    let masked = text;
    for (const masker of [...this.recent.values()]) masked = (await masker.maskAll((mask) => mask(masked))).value;
    return masked;
  }

  private maskerFor(masking: Masking): Masker {
    const json = JSON.stringify(masking);
    const masker = this.recent.get(json) ?? Masker.of(SecretKey.load(this.paths), masking);
    this.recent.set(json, masker);
    return masker;
  }

  private async searching(masking: Masking, texts: string[]): Promise<Masker> {
    const masker = this.maskerFor(masking);
    await masker.search(texts);
    return masker;
  }
}
