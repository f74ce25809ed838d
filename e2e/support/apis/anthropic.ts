import { type Api, blocksOf, sent, type SentMessage, serverSentEvents, textAndImages, toolResult } from "./api.ts";

export const anthropic: Api = {
  piName: "anthropic-messages",
  basePath: "",
  route: /\/messages/,

  stream({ id, text, thinking, signature, calls }) {
    const usage = { input_tokens: 60, output_tokens: 5, cache_read_input_tokens: 40 };
    // Each is a block's start, and then its deltas.
    const blocks: object[][] = [];
    if (thinking) {
      blocks.push([
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature },
      ]);
    }
    if (text) {
      blocks.push([
        { type: "text", text: "" },
        { type: "text_delta", text },
      ]);
    }
    for (const [index, { name, args }] of calls.entries()) {
      blocks.push([
        { type: "tool_use", id: `call_${id}_${index}`, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(args) },
      ]);
    }
    return serverSentEvents([
      { type: "message_start", message: { id, role: "assistant", content: [], usage } },
      ...blocks.flatMap(([start, ...deltas], index) => [
        { type: "content_block_start", index, content_block: start },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: calls.length ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ]);
  },

  read: ({ system, messages, tools = [] }) => ({
    system: textAndImages(system).text,
    messages: messages.flatMap(readMessage),
    tools: tools.map((tool: any) => tool.name),
  }),

  refusals({ model, thinking }, { messages }) {
    const last = messages.at(-1);
    if (last?.role !== "assistant") return [];
    return [
      /\s$/.test(last.text) && "The closing assistant message ends in white space.",
      thinking && thinking.type !== "disabled" && "There is a closing assistant message, and thinking is on.",
      takesNoPrefill(model) && `${model} takes no closing assistant message.`,
    ].filter(Boolean);
  },
};

/** Claude 4.6 and later. A date may follow the major version, and is no minor version. */
function takesNoPrefill(model: string): boolean {
  const [, major = 0, minor = 0] = /claude-[a-z]+-(\d+)(?:[-.](\d\d?)\b)?/.exec(model) ?? [];
  return Number(major) * 100 + Number(minor) >= 406;
}

function readMessage({ role, content }: any): SentMessage[] {
  const blocks = blocksOf(content);
  const ofType = (type: string) => blocks.filter((block) => block.type === type);
  const results = ofType("tool_result").map((block) => toolResult(block.tool_use_id, block.content));
  if (results.length && results.length === blocks.length) return results;
  const [{ thinking, signature } = {} as any] = ofType("thinking");
  const calls = ofType("tool_use").map(({ id, name, input }) => ({ id, name, args: input }));
  return [...results, sent(role, { ...textAndImages(blocks), thinking, signature, calls })];
}
