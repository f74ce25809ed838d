import {
  type Api,
  joinResultImages,
  sent,
  type SentMessage,
  serverSentEvents,
  textAndImages,
  toolResult,
} from "./api.ts";

export const gemini: Api = {
  piName: "google-generative-ai",
  basePath: "/v1beta",
  route: /:streamGenerateContent/,

  stream({ id, text, thinking, signature, calls }) {
    const parts = [
      thinking && { thought: true, text: thinking, thoughtSignature: signature },
      text && { text },
      ...calls.map((call, index) => ({ functionCall: { id: `call_${id}_${index}`, ...call } })),
    ].filter(Boolean);
    return serverSentEvents([
      {
        candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
        usageMetadata: {
          promptTokenCount: 100,
          cachedContentTokenCount: 40,
          candidatesTokenCount: 5,
          totalTokenCount: 105,
        },
      },
    ]);
  },

  read: ({ systemInstruction, contents = [], tools = [] }) => ({
    system: textAndImages(systemInstruction?.parts).text,
    messages: joinResultImages(contents.flatMap(readContent), "Tool result image:"),
    tools: tools.flatMap((group: any) => group.functionDeclarations.map((tool: any) => tool.name)),
  }),

  refusals: (_body, { messages }) =>
    messages.flatMap(({ calls }, index) =>
      calls.length && !["user", "tool"].includes(messages[index - 1]?.role ?? "")
        ? `The function call in message ${index} follows no user text or function response.`
        : [],
    ),
};

/** Before Gemini 3, a call and its response have no id, and are paired by name. */
function readContent({ role, parts }: any): SentMessage[] {
  const results = parts.flatMap(({ functionResponse: result }: any) => {
    if (!result) return [];
    const text = result.response.output ?? result.response.error;
    return toolResult(result.id ?? result.name, [{ text }, ...(result.parts ?? [])]);
  });
  if (results.length && results.length === parts.length) return results;
  const thought = parts.find((part: any) => part.thought);
  const message = sent(role === "model" ? "assistant" : "user", {
    ...textAndImages(parts.filter((part: any) => !part.thought)),
    thinking: thought?.text,
    signature: thought?.thoughtSignature,
    calls: parts.flatMap(({ functionCall: call }: any) => (call ? { id: call.name, ...call } : [])),
  });
  return [...results, message];
}
