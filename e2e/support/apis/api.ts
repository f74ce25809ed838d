export interface ToolCall {
  name: string;
  args: object;
}

/** What a stand-in answers. `id` is unique to the answer, and `signature` goes with its thinking. */
export interface Answer {
  id: string;
  text?: string;
  thinking?: string;
  signature: string;
  calls: ToolCall[];
}

/** A message of any API. Each tool result is a message of its own. */
export interface SentMessage {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  images: number;
  calls: (ToolCall & { id: string })[];
  /** The id of the call that a tool result answers. */
  answers?: string;
  thinking?: string;
  signature?: string;
}

export interface Payload {
  system: string;
  /** With the system messages that stand inside the conversation. */
  messages: SentMessage[];
  tools: string[];
}

/** One provider API, from the server's side. */
export interface Api {
  /** Pi's name for it. */
  piName: string;
  /** What Pi's `baseUrl` ends in. */
  basePath: string;
  /** Matches the paths that it serves. */
  route: RegExp;
  /** The body of a streamed answer. */
  stream(answer: Answer): string;
  read(body: any): Payload;
  /** Why this API in particular would refuse the request. */
  refusals(body: any, payload: Payload): string[];
}

export function sent(role: SentMessage["role"], fields: Partial<SentMessage> = {}): SentMessage {
  return { role, text: "", images: 0, calls: [], ...fields };
}

/** Content is a string or a list of blocks. */
export function blocksOf(content: any): any[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

export function textAndImages(content: any): { text: string; images: number } {
  const blocks = blocksOf(content);
  return {
    text: blocks.flatMap((block) => block.text ?? []).join("\n"),
    images: blocks.filter((block) => block.inlineData || block.type?.includes("image")).length,
  };
}

/** Pi's adapters put words of their own in a result that has none. */
export function toolResult(answers: string, content: any): SentMessage {
  const { text, images } = textAndImages(content);
  return sent("tool", { answers, images, text: text.replace(/^\((no tool output|see attached image)\)$/, "") });
}

/** Where a result cannot hold images, Pi sends them next, under a caption. This gives them back to the result. */
export function joinResultImages(messages: SentMessage[], caption: string): SentMessage[] {
  return messages.filter((message, index) => {
    if (message.text !== caption) return true;
    messages[index - 1]!.images += message.images;
    return false;
  });
}

/** For the APIs whose system prompt is the first message. */
export function splitSystem(messages: SentMessage[]): Omit<Payload, "tools"> {
  const [first, ...rest] = messages;
  return first?.role === "system" ? { system: first.text, messages: rest } : { system: "", messages };
}

export function serverSentEvents(events: any[]): string {
  return events
    .map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`)
    .join("");
}
