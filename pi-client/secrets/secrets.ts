import { setImmediate } from "node:timers/promises";
import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { type AllMasked, isEnvFile, Masker, type Paths, SecretKey, SecretSources } from "../../daemon/client/index.ts";
import { errorText } from "../../shared/errors.ts";
import type { SecretsOf } from "../../shared/pi-protocol.ts";
import { type Hit, type Masking, PLACEHOLDER, type SecretCount } from "../../shared/secrets.ts";
import type { SecretSettings } from "../../shared/secrets-schema.ts";
import { type Host, type Message, storedMessages } from "../host.ts";
import { targetText, toolTarget } from "../request/tool-files.ts";
import { SecretMemory } from "./memory.ts";
import { restoreCall } from "./restore.ts";
import { mapJson, mapMessages, type Mapper, mapPayload, textsOf, withNote } from "./texts.ts";

export class MaskingError extends Error {
  constructor(cause: unknown) {
    super(`Secrets cannot be masked. ${errorText(cause)}`, { cause });
  }
}

interface Current {
  key: SecretKey;
  masker: Masker;
  sources: SecretSources;
}

/** Masks all that leaves this Pi, and restores what its tools get. It needs no daemon, so it outlasts any stack. */
export class Secrets {
  private memory: SecretMemory;
  private current?: Current;
  private readonly namedFiles = new Set<string>();
  private lastRequest?: { opened: Current; messages: Message[] };
  private ahead?: { masker: Masker; stored: Message[]; masked: Promise<AllMasked<Message[]> | undefined> };

  constructor(
    private readonly host: Host,
    private readonly paths: Paths,
  ) {
    this.memory = new SecretMemory(host);
  }

  get isLifted(): boolean {
    return this.memory.liftedUnder !== undefined;
  }

  followBranch(): void {
    this.memory = new SecretMemory(this.host);
    this.current = this.lastRequest = undefined;
  }

  /** Lifting ends with a switch of stack. */
  followStack(stack: SecretsOf | undefined): void {
    if (this.memory.liftedUnder !== (stack?.id ?? "")) this.resume();
  }

  settingsUnder(stack: SecretsOf | undefined): SecretSettings | undefined {
    return this.memory.liftedUnder === (stack?.id ?? "") ? undefined : (stack?.secrets ?? this.memory.settings);
  }

  lift(stack: SecretsOf | undefined): void {
    this.memory.lift(stack?.id ?? "");
    this.current = this.lastRequest = undefined;
  }

  resume(): void {
    this.memory.resume();
  }

  /** What the daemon needs to show a request as it is sent. It changes nothing, since the stack may be a draft. */
  maskingUnder(stack: SecretsOf | undefined): Masking | undefined {
    const settings = this.settingsUnder(stack);
    return (
      settings && {
        settings,
        secrets: [...this.open(settings).masker.secrets],
        remembered: [...this.memory.masked.values()],
      }
    );
  }

  /** Uses the wait for the daemon's plan, since most stored messages are sent as they are. */
  maskAhead(stored: Message[]): void {
    const { masker } = this.current ?? {};
    if (!masker) return;
    const masked = setImmediate().then(() => masker.maskAll((mask) => mapMessages(stored, mask)));
    this.ahead = { masker, stored, masked: masked.catch(() => undefined) };
  }

  /**
   * The messages with placeholders and the note on them. Without masking they are the very same. `stored` are those
   * that they were made from, where a credential may still have the shape that a rule has taken from it.
   */
  async maskRequest(messages: Message[], stored: Message[], stack: SecretsOf | undefined): Promise<Message[]> {
    const { ahead } = this;
    this.lastRequest = this.ahead = undefined;
    const opened = this.openUnder(stack);
    if (!opened) return messages;
    const isAhead = ahead?.masker === opened.masker && ahead.stored === stored;
    const early = (isAhead && (await ahead.masked)) || (await this.run(opened, stored, mapMessages));
    this.remember(opened, early.hits);
    const done = new Map(stored.map((message, index) => [message, early.value[index]]));
    const { value } = await this.run(opened, messages, (all, mask) =>
      all.flatMap((message) => (early.isCurrent() && done.get(message)) || mapMessages([message], mask)),
    );
    this.lastRequest = { opened, messages };
    return withNote(value, this.host.ctx.model);
  }

  /** Covers what other extensions have added since `maskRequest`. */
  async maskPayload(payload: unknown): Promise<unknown> {
    return this.lastRequest ? (await this.run(this.lastRequest.opened, payload, mapPayload)).value : payload;
  }

  /** For what is sent outside of Pi's request hooks. */
  async mask<Value>(value: Value, map: Mapper<Value>, stack: SecretsOf | undefined): Promise<Value> {
    const opened = this.openUnder(stack);
    return opened ? (await this.run(opened, value, map)).value : value;
  }

  /** For a text that is only logged, such as a provider's error. */
  maskKnown(text: string | undefined): string | undefined {
    return text && (this.current?.masker.mask(text).text ?? text);
  }

  /** Takes note of the `.env` files in a path or a command, which may lie where nobody would look for them. */
  private notice(text: string, tool = "bash"): void {
    const words = [text, ...text.split(/[\s"'`;|&<>()=]+/), ...text.split(/["']/)];
    for (const word of words.flatMap((each) => [each, each.replace(/^@/, "")])) {
      const file = isEnvFile(word) && toolTarget(tool, word, this.host);
      if (file) this.namedFiles.add(file);
    }
  }

  /** A tool's result is noted as it is stored, since the value may be rotated before the next request. */
  async noteResult(message: Message, stack: SecretsOf | undefined): Promise<void> {
    // The next request says why masking cannot run.
    if (message.role === "toolResult") await this.mask([message], mapMessages, stack).catch(() => undefined);
  }

  /** Pi tells nobody what a `!` command printed, so every value that it could print is noted. */
  noteShellRun(command: string, stack: SecretsOf | undefined): void {
    this.notice(command);
    const { masker, key } = this.openUnder(stack) ?? {};
    if (masker && key) this.memory.remember(masker.known, key.id, masker.settings);
  }

  /** Puts the values into a call's arguments, or says why it may not run. A throw here blocks the call too. */
  restore(call: ToolCallEvent, stack: SecretsOf | undefined): string | undefined {
    const input = call.input as Record<string, unknown>;
    for (const text of [input.path, input.command]) if (typeof text === "string") this.notice(text, call.toolName);
    const isLeftOver = this.memory.wasLifted && JSON.stringify(input).search(PLACEHOLDER) >= 0;
    const opened = this.openUnder(stack) ?? (isLeftOver && this.open(stack?.secrets ?? {}));
    if (!opened) return undefined;
    const [{ ctx }, { masker }] = [this.host, opened];
    const attempt = (): ReturnType<typeof restoreCall> =>
      restoreCall(masker, call.toolName, input, targetText(call, this.host));
    let outcome = attempt();
    if ("refusal" in outcome) {
      // The value may be only in a part of the session that is no longer sent.
      masker.recover(textsOf(ctx.sessionManager.getEntries(), mapJson));
      outcome = attempt();
    }
    if ("refusal" in outcome) return outcome.refusal;
    Object.assign(input, outcome.input);
    return undefined;
  }

  /** With the hits of the last request, or before any those of the conversation. */
  async count(settings: SecretSettings): Promise<SecretCount[]> {
    const { masker } = this.open(settings);
    const messages = this.lastRequest?.messages ?? storedMessages(this.host);
    return masker.count((await masker.maskAll((mask) => mapMessages(messages, mask))).hits);
  }

  private async run<Value>(opened: Current, original: Value, map: Mapper<Value>): Promise<AllMasked<Value>> {
    const masked = await opened.masker
      .maskAll((mask) => map(original, mask))
      .catch((error: unknown) => {
        throw new MaskingError(error);
      });
    this.remember(opened, masked.hits);
    return masked;
  }

  private remember({ masker, key }: Current, hits: Hit[]): void {
    const prints = hits.map(({ secret }) => secret);
    this.memory.remember(prints, key.id, masker.settings);
  }

  private openUnder(stack: SecretsOf | undefined): Current | undefined {
    const settings = this.settingsUnder(stack);
    return settings && (this.current = this.open(settings));
  }

  /** A masker that knows the files and the environment as they are now, and what they held earlier in this session. */
  private open(settings: SecretSettings): Current {
    try {
      const isCurrent = JSON.stringify(settings) === JSON.stringify(this.current?.masker.settings);
      const opened = (isCurrent && this.current) || this.create(settings);
      opened.masker.learn(opened.sources.read(process.env, this.host.ctx.cwd, this.namedFiles));
      return opened;
    } catch (error) {
      throw new MaskingError(error);
    }
  }

  private create(settings: SecretSettings): Current {
    const key = SecretKey.load(this.paths);
    if ([...this.memory.keys].some((id) => id !== key.id)) {
      throw new Error(
        "This conversation was masked with another secrets.key, so its earlier secrets cannot be recognised. Put that key back, or start afresh with /preset secrets off and then /preset secrets on.",
      );
    }
    const masker = new Masker(key, settings, [...this.memory.masked.values()]);
    return { key, masker, sources: new SecretSources(this.paths.project, settings) };
  }
}
