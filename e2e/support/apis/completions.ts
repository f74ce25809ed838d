import {
  type Api,
  joinResultImages,
  sent,
  type SentMessage,
  serverSentEvents,
  splitSystem,
  textAndImages,
  toolResult,
} from "./api.ts";

export const completions: Api = {
  piName: "openai-completions",
  basePath: "/v1",
  route: /\/chat\/completions/,

  stream({ id, text, thinking, calls }) {
    const toolCalls = calls.map(({ name, args }, index) => ({
      index,
      id: `call_${id}_${index}`,
      function: { name, arguments: JSON.stringify(args) },
    }));
    const usage = { prompt_tokens: 100, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 40 } };
    const events = [
      { choices: [{ index: 0, delta: { role: "assistant", reasoning_content: thinking } }] },
      { choices: [{ index: 0, delta: { content: text, tool_calls: calls.length ? toolCalls : undefined } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }], usage },
    ];
    return `${serverSentEvents(events)}data: [DONE]\n\n`;
  },

  read: ({ messages, tools = [] }) => ({
    ...splitSystem(joinResultImages(messages.map(readMessage), "Attached image(s) from tool result:")),
    tools: tools.map((tool: any) => tool.function.name),
  }),

  refusals: () => [],
};

function readMessage({ role, content, tool_calls = [], tool_call_id, reasoning_content }: any): SentMessage {
  if (role === "tool") return toolResult(tool_call_id, content);
  return sent(role === "developer" ? "system" : role, {
    ...textAndImages(content),
    thinking: reasoning_content,
    calls: tool_calls.map(({ id, function: call }: any) => ({ id, name: call.name, args: JSON.parse(call.arguments) })),
  });
}
