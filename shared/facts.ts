import type { LoreMemory } from "./lore.ts";
import type { CatalogTool } from "./policy.ts";

/** Pi's own prompt sections, in the order in which it builds them. Any other comes from an extension. */
export const PI_SECTIONS = [
  "preamble",
  "tools",
  "rules",
  "docs",
  "addendum",
  "project_context",
  "skills",
  "model",
  "cwd",
];

export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export const SECTION_SEPARATOR = "\n\n";

export interface Section {
  name: string;
  text: string;
  /** The white space before it, where another extension's prompt does not have the usual blank line. */
  gap?: string;
}

export interface DeclaredTool {
  name: string;
  /** The name, description and parameters that the model gets, as JSON. */
  definition: string;
  snippet?: string;
  guidelines: string[];
}

export interface Skill {
  name: string;
  description: string;
  filePath: string;
  disableModelInvocation: boolean;
}

/** What a model's provider takes, and how Pi calls it. */
export interface ModelTraits {
  /** Pi's `compat` flags. */
  compat: Record<string, unknown>;
  thinkingLevel: string;
  takesImages: boolean;
  /** The longest reply. */
  maxTokens?: number;
  /** By a subscription, and not with a key. */
  isSignedIn?: boolean;
}

/** What the user has set for one conversation. It is stored in Pi's session, so later releases must read this shape. */
export interface Scene {
  user?: string;
  persona?: string;
  authorsNote?: string;
}

/** What a Pi knows and a stack may use. */
export interface Facts {
  cwd: string;
  sessionId: string;
  utcOffsetMinutes: number;
  model?: { provider: string; id: string; api: string; contextWindow: number };
  traits?: ModelTraits;
  /** Pi's prompt as it now stands, under the stack's policies. */
  sections: Section[];
  tools: DeclaredTool[];
  toolCatalog: CatalogTool[];
  promptGuidelines: string[];
  /** Every loaded skill, before the stack's policy. */
  skills: Skill[];
  /** Pi's own words on how to use skills. */
  skillsIntro: string;
  contextFiles: { path: string; content: string }[];
  appendSystemPrompt: string;
  docsPaths: string[];
  scene?: Scene;
  lore?: LoreMemory;
}
