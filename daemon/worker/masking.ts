import { LRUCache } from "lru-cache";
import { SECTION_SEPARATOR } from "../../shared/facts.ts";
import { joinPieces, type Piece } from "../../shared/plan.ts";
import type { RequestView } from "../../shared/preview.ts";
import { type Hit, type Masking, placeholderOf, SECRETS_NOTE, SECRETS_SECTION } from "../../shared/secrets.ts";
import type { SecretSettings } from "../../shared/secrets-schema.ts";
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

/** Masks what the daemon shows of a request, with the masker that the Pi runs on the request itself. */
export class Maskers {
  private readonly recent = new LRUCache<string, Masker>({ max: KEPT_MASKERS });

  constructor(private readonly paths: Pick<Paths, "project" | "state">) {}

  /** With no Pi there is no environment to read. */
  withoutPi(settings: SecretSettings | undefined): Masking | undefined {
    return settings && { settings, secrets: new SecretSources(this.paths.project, settings).read(), remembered: [] };
  }

  /** Runs `build` twice: to learn which texts it shows, and to show them masked. */
  async showing<Result>(masking: Masking | undefined, build: (show: Show) => Result): Promise<Result> {
    const texts: string[] = [];
    const plain = build((text) => (texts.push(text), text));
    if (!masking) return plain;
    const masker = await this.searching(masking, texts);
    return build((text) => masker.mask(text).text);
  }

  async view(masking: Masking | undefined, view: RequestView): Promise<RequestView> {
    if (!masking) return view;
    const texts = [view.system, ...view.messages.map(({ text }) => text)];
    const masker = await this.searching(masking, texts);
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

  private async searching(masking: Masking, texts: string[]): Promise<Masker> {
    const json = JSON.stringify(masking);
    const masker = this.recent.get(json) ?? Masker.of(SecretKey.load(this.paths), masking);
    this.recent.set(json, masker);
    await masker.search(texts);
    return masker;
  }
}
