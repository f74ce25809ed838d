const MB = 1024 * 1024;

const DEFAULTS = {
  fileBytes: 16 * MB,
  nesting: 64,
  linesPerFile: 1_000_000,
  valuesPerFile: 500_000,
  valuesPerStack: 250_000,
  itemsPerStack: 50_000,
  macrosPerStack: 100_000,
  extendsDepth: 16,
  outputChars: 16_000_000,
  rpcBodyBytes: 64 * MB,
  ruleMs: 1000,
  ruleMsPerMb: 100,
  moduleRegisterMs: 5000,
  moduleRenderMs: 2000,
  macroDependencyDepth: 32,
  revisionsPerStack: 50,
  diagnosticsPerStack: 200,
  loggedRequests: 500,
  loggedRequestBytes: 16 * MB,
  capturedPayloads: 10,
  capturedPayloadBytes: 64 * MB,
  daemonAnswerMs: 10_000,
  planAnswerMs: 30_000,
  triedReplyMs: 600_000,
  leftConversationChars: 24_000_000,
  leftConversationMs: 600_000,
  toolServerMs: 10_000,
};

/** Tests lower a limit, in every process and thread at once, rather than wait for it. A browser has no `process`. */
export const LIMITS: Readonly<typeof DEFAULTS> = {
  ...DEFAULTS,
  ...(JSON.parse(globalThis.process?.env.PI_FORGE_TEST_LIMITS ?? "{}") as Partial<typeof DEFAULTS>),
};

export function megabytes(bytes: number): string {
  return `${Math.round(bytes / MB)} MB`;
}
