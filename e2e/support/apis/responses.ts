import { type Api, sent, type SentMessage, serverSentEvents, splitSystem, textAndImages, toolResult } from "./api.ts";

export const responses: Api = {
  piName: "openai-responses",
  basePath: "/v1",
  route: /\/responses/,

  stream({ id, text, thinking, signature, calls }) {
    // An item's id names the reasoning that it came with, so that a later request can be checked on its own.
    const stem = thinking ? `rs_${id}` : id;
    const summary = [{ type: "summary_text", text: thinking }];
    const items = [
      thinking && { type: "reasoning", id: stem, summary, encrypted_content: signature },
      text && { type: "message", id: `msg_${stem}`, role: "assistant", content: [{ type: "output_text", text }] },
      ...calls.map(({ name, args }, index) => ({
        type: "function_call",
        id: `fc_${stem}_${index}`,
        call_id: `call_${id}_${index}`,
        name,
        arguments: JSON.stringify(args),
      })),
    ].filter(Boolean);
    const usage = {
      input_tokens: 100,
      output_tokens: 5,
      total_tokens: 105,
      input_tokens_details: { cached_tokens: 40 },
    };
    return serverSentEvents([
      { type: "response.created", response: { id } },
      ...items.flatMap((item, index) => [
        { type: "response.output_item.added", output_index: index, item },
        { type: "response.output_item.done", output_index: index, item },
      ]),
      { type: "response.completed", response: { id, status: "completed", output: items, usage } },
    ]);
  },

  read({ input, tools = [] }) {
    const messages: SentMessage[] = [];
    for (const item of input) {
      const message = readItem(item);
      const last = messages.at(-1);
      // One reply is several items: its reasoning, its text, then its calls.
      if (last?.role === "assistant" && item.type === "function_call") last.calls.push(...message.calls);
      else if (last?.signature && !last.text && item.type === "message") last.text = message.text;
      else messages.push(message);
    }
    return { ...splitSystem(messages), tools: tools.map((tool: any) => tool.name) };
  },

  refusals: ({ input }) =>
    input.flatMap(({ type, id = "" }: any, index: number) => {
      if (type === "reasoning") {
        const isFollowed = ["message", "function_call"].includes(input[index + 1]?.type);
        return isFollowed ? [] : `The reasoning item ${id} has nothing after it.`;
      }
      const [reasoning] = /rs_\d+/.exec(id) ?? [];
      const isOrphan = reasoning && !input.some((item: any) => item.id === reasoning);
      return isOrphan ? `${id} comes without its reasoning item.` : [];
    }),
};

function readItem(item: any): SentMessage {
  switch (item.type) {
    case "reasoning":
      return sent("assistant", { thinking: textAndImages(item.summary).text, signature: item.encrypted_content });
    case "function_call":
      return sent("assistant", { calls: [{ id: item.call_id, name: item.name, args: JSON.parse(item.arguments) }] });
    case "function_call_output":
      return toolResult(item.call_id, item.output);
    default:
      return sent(item.role === "developer" ? "system" : item.role, textAndImages(item.content));
  }
}
