import type { Project } from "./project.ts";
import type { Session } from "./session.ts";

/** The model that a test's Pi starts with, and one to switch to. */
export const OWN = "offline-openai/offline-model";
export const BIG = "extra/big";

/** Adds `extra/big`, which reasons, `extra/small`, which does not, and `keyless/big`. */
export function addModels(project: Project): void {
  const server = { baseUrl: `${project.provider.url}/v1`, api: "openai-completions" };
  project.models.extra = { ...server, apiKey: "none", models: [{ id: "big", reasoning: true }, { id: "small" }] };
  project.models.keyless = { ...server, models: [{ id: "big" }] };
}

export function settingsOf({ session: { model, thinkingLevel } }: Session): string[] {
  return [`${model?.provider}/${model?.id}`, thinkingLevel];
}
