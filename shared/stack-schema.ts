import * as z from "zod";
import { THINKING_LEVELS } from "./facts.ts";
import { type Lorebook, loreSchema } from "./lorebook.ts";
import { secretsSchema } from "./secrets-schema.ts";
import { listOf, quote } from "./text.ts";

function choice<const Values extends readonly [string, ...string[]]>(
  noun: string,
  values: Values,
): z.ZodEnum<{ [Value in Values[number]]: Value }> {
  const error = ({ input }: { input?: unknown }): string =>
    `${input === undefined ? "is missing" : `${quote(input)} is not ${noun}`}. Use ${listOf(values)}.`;
  return z.enum(values, { error });
}

const names = z.array(z.string());
const metadata = z.record(z.string(), z.unknown());
const identifier = z.string().trim().min(1);

const itemSchema = z.looseObject({
  kind: choice("an item kind", ["block", "slot"]).describe("A block holds text; a slot is filled by Pi or a module."),
  id: identifier.describe("Unique among the stack's items."),
  name: z.string().optional().describe("A label for the editor."),
  enabled: z.boolean().default(true).describe("A disabled item is kept but not sent."),
  optional: z.boolean().optional().describe("If the item fails, the request is sent without it, and not stopped."),
  role: choice("a role", ["system", "user", "assistant", "custom"])
    .optional()
    .describe("System items form the system prompt; the others become messages."),
  content: z.string().optional().describe("A block's text, with macros or templates."),
  file: identifier.optional().describe("In place of content: a text file, relative to the stack's file."),
  template: z.boolean().optional().describe("Whether macros and templates run. By default not in a file's text."),
  before: identifier.optional().describe("The id of the inherited item that this one goes before."),
  after: identifier.optional().describe("The id of the inherited item that this one goes after."),
  slot: z.string().optional().describe("The name of a built-in or registered slot."),
  options: metadata.optional().describe("The slot's options."),
  depth: z.int().min(0).optional().describe("Places a message item this many messages before the end of the history."),
  depthOrder: z.number().optional().describe("Orders items of equal depth, lowest first. Ties keep the list order."),
  keep: z
    .boolean()
    .optional()
    .describe("Each turn's copy of this message stays in the conversation, where it was sent."),
  when: z
    .looseObject({
      files: z.array(identifier).min(1).describe("Globs, relative to the project. One that starts with ! excludes."),
    })
    .optional()
    .describe("Sends this message once, after the model has read or changed a matching file."),
  greeting: z.boolean().optional().describe("Opens the history, so that depths and history rules count the item."),
  deferred: z.boolean().optional().describe("Runs the item's macros after those of the other items."),
  squash: z.boolean().optional().describe("SillyTavern syntax: joins like neighbours that have it, with one newline."),
  tags: names.optional().describe("Labels with no effect."),
  source: metadata.optional().describe("Where the item was imported from."),
});

export const ruleSchema = z.looseObject({
  id: identifier.describe("Unique among the stack's rules."),
  name: z.string().optional().describe("A label for the editor."),
  enabled: z.boolean().default(true).describe("A disabled rule is checked but not run."),
  before: identifier.optional().describe("The id of the inherited rule that this one runs before."),
  after: identifier.optional().describe("The id of the inherited rule that this one runs after."),
  stage: choice("a stage", ["history", "compiled"]).describe("Run on the history, or on the finished prompt."),
  effect: choice("an effect", ["outgoing", "finalize", "display", "both"])
    .default("outgoing")
    .describe("outgoing changes what the model gets; finalize changes the stored message."),
  frequency: choice("a frequency", ["turn", "request"])
    .optional()
    .describe("request also covers tool follow-ups, bash runs and summaries. The default is turn."),
  pattern: z.string().min(1).describe("A JavaScript regular expression, without slashes."),
  flags: z.string().default("").describe("Any of g, i, m, s and u."),
  replace: z.string().default("").describe("The replacement, with $&, $0, $1, $<name> and $$."),
  trimStrings: names.optional().describe("Text to delete from inserted matches and groups."),
  macros: choice("a place for macros", ["replace", "pattern", "escaped-pattern"])
    .optional()
    .describe("Expands SillyTavern macros in the replacement, or in the pattern too: as regex, or as plain text."),
  targets: z
    .array(choice("a target", ["system", "messages"]))
    .optional()
    .describe("What a compiled-stage rule runs on. The default is both."),
  roles: names.optional().describe("Only messages of these roles."),
  maxMessages: z.int().min(1).optional().describe("Only the newest messages that pass roles and depth."),
  maxChars: z.int().min(1).optional().describe("Search only this many characters at the end of each text."),
  minDepth: z.int().min(0).optional().describe("Skip messages newer than this. The newest has depth 0."),
  maxDepth: z.int().min(0).optional().describe("Skip messages older than this."),
  source: metadata.optional().describe("Where the rule was imported from."),
});

const policyShape = {
  allow: names.optional().describe("Only these names. * is a wildcard."),
  deny: names.optional().describe("Everything but these names. * is a wildcard."),
};

const samplingSchema = z.looseObject({
  temperature: z.number().min(0).max(2).optional().describe("Higher is more random."),
  topP: z.number().min(0).max(1).optional().describe("Samples from the likeliest tokens, up to this probability."),
  topK: z.int().min(1).optional().describe("Samples from this many of the likeliest tokens."),
  frequencyPenalty: z.number().min(-2).max(2).optional().describe("Discourages a token by how often it has come."),
  presencePenalty: z.number().min(-2).max(2).optional().describe("Discourages a token that has come at all."),
  maxTokens: z.int().min(1).optional().describe("Caps a reply, thinking included. It never raises Pi's own cap."),
  stop: z.array(z.string().min(1)).optional().describe("A reply ends before any of these texts."),
  seed: z.int().optional().describe("Makes sampling repeatable, as far as the provider can."),
});

export const stackSchema = z.looseObject({
  $schema: z.string().optional().describe("Where an IDE finds this schema."),
  schemaVersion: z
    .literal([1, 2])
    .default(1)
    .describe("1 has :: macros and variables; 2 has strict templates and parameters."),
  syntax: choice("a syntax", ["sillytavern"])
    .optional()
    .describe("Reads macros and places messages as SillyTavern does."),
  type: choice("a stack's type", ["pi-forge.prompt-stack"]).optional().describe("Marks the file as a stack."),
  id: identifier.describe("The name that /preset use takes."),
  name: z.string().optional().describe("A label for lists."),
  description: z.string().optional().describe("What the stack is for."),
  autoActivate: z.boolean().optional().describe("Use this stack in sessions that have chosen none."),
  extends: z
    .union([identifier, z.array(identifier)], { error: "must be a stack's id, or a list of them." })
    .optional()
    .describe("The stack, or the stacks from left to right, that this one adds to."),
  mode: choice("a mode", ["replace", "append", "prepend"])
    .default("replace")
    .describe("How the stack's system text meets Pi's."),
  model: z
    .string()
    .regex(/^[^/\s]+\/\S(.*\S)?$/, { error: ({ input }) => `${quote(input)} is not a model. Write provider/id.` })
    .optional()
    .describe("provider/id. Pi switches to it when the stack is activated."),
  thinkingLevel: choice("a thinking level", THINKING_LEVELS)
    .optional()
    .describe("Pi switches to it when the stack is activated."),
  sampling: samplingSchema.optional().describe("Sent with each request, as far as the model's API takes it."),
  compaction: z
    .looseObject({ instructions: z.string().optional().describe("What summaries must keep. Plain text.") })
    .optional()
    .describe("How the conversation is summarized."),
  defaults: z
    .looseObject({
      syntheticMessagesVisible: z.boolean().optional().describe("Sets display on custom-role messages."),
      unresolvedMacroPolicy: choice("a policy", ["warn", "keep", "error"])
        .optional()
        .describe("How schema 1 reports an unknown macro. Its text stays either way."),
    })
    .optional()
    .describe("Settings for all items."),
  context: z
    .looseObject({
      allowDuplicateChatHistory: z.boolean().optional().describe("Expand every chat-history slot, not only the first."),
      mergeConsecutiveRoles: z.boolean().optional().describe("Join neighbouring user or assistant items."),
      mergeSeparator: z.string().optional().describe("What joins merged items. The default is a blank line."),
      followUps: choice("a follow-up mode", ["natural", "keep-layout"])
        .optional()
        .describe("keep-layout keeps the turn's messages on tool follow-ups."),
      extensionSections: z.boolean().optional().describe("false drops other extensions' sections in replace mode."),
    })
    .optional()
    .describe("How messages are laid out."),
  variables: z.record(z.string(), z.string()).optional().describe("Schema 1: static text values."),
  parameters: metadata.optional().describe("Schema 2: static JSON values."),
  tools: z
    .looseObject({ ...policyShape, initial: names.optional().describe("Exact names of the tools active at first.") })
    .optional()
    .describe("Which tools the model may use."),
  skills: z.looseObject(policyShape).optional().describe("Which skills the prompt lists."),
  regex: z
    .looseObject({
      schemaVersion: z.literal(1).optional().describe("The version of the rule format."),
      rules: z.array(ruleSchema).default([]).describe("Run in this order."),
    })
    .optional()
    .describe("Text replacements."),
  lore: loreSchema.optional().describe("Lorebooks, whose entries are sent when the conversation calls for them."),
  secrets: secretsSchema.optional().describe("Hides secrets from the model, and puts them back for its tools."),
  capabilities: z.unknown().optional().describe("Kept, with no effect."),
  import: metadata.optional().describe("Where the stack was imported from."),
  items: z.array(itemSchema).describe("Blocks and slots, in order."),
});

/** The fields that say which stack a file holds. Every other field is inherited. */
export const OWN_FIELDS = ["$schema", "type", "id", "name", "description", "autoActivate", "extends", "import"];

/** A stack with its defaults filled in. */
export type Stack = z.output<typeof stackSchema> & {
  /** The books that `lore` names, once the stack is resolved. */
  $lorebooks?: Lorebook[];
};
/** A stack as its file holds it. */
export type StackFile = z.input<typeof stackSchema>;
export type Item = Stack["items"][number];
export type Role = NonNullable<Item["role"]>;
/** What a resolved item holds as `$home`, if it reads in another syntax or with other values than its stack. */
export type ItemHome = Pick<Stack, "schemaVersion" | "syntax" | "parameters" | "variables">;
export type Rule = z.output<typeof ruleSchema>;
export type Sampling = z.output<typeof samplingSchema>;
export type ThinkingLevel = (typeof THINKING_LEVELS)[number];
