import type { Tool } from "@earendil-works/pi-ai";
import type { BeforeAgentStartEvent, ExtensionCommandContext, Skill } from "@earendil-works/pi-coding-agent";
import type { Facts, Section } from "../shared/facts.ts";
import type { ActiveStack } from "../shared/pi-protocol.ts";
import { permits, type Policy } from "../shared/policy.ts";
import type { Host, Message } from "./host.ts";
import { splitForced, splitRendered } from "./sections.ts";
import type { ToolPolicy } from "./tool-policy.ts";

type Options = BeforeAgentStartEvent["systemPromptOptions"];
type Policies = Pick<ActiveStack, "tools" | "skills">;

/** Pi's prompt options, and its builder. Pi exports no builder, so the options are edited, rendered and put back. */
export class PiPrompt {
  /** The prompt that another extension forced, once it has been taken over. */
  forced?: string;
  private readonly allSkills: Skill[];

  private constructor(
    private readonly host: Host,
    private readonly tools: ToolPolicy,
    private readonly options: Options,
    private readonly build: () => string,
  ) {
    this.allSkills = options.skills;
  }

  static ofRun(host: Host, tools: ToolPolicy, event: BeforeAgentStartEvent): PiPrompt {
    return new PiPrompt(host, tools, event.systemPromptOptions, () => event.systemPrompt);
  }

  /** Before the first run, only a command can reach the options. */
  static ofCommand(host: Host, tools: ToolPolicy, ctx: ExtensionCommandContext): PiPrompt {
    return new PiPrompt(host, tools, ctx.getSystemPromptOptions() as Options, () => ctx.getSystemPrompt());
  }

  filterSkills(policy: Policy | undefined): void {
    this.options.skills = this.skillsUnder(policy);
  }

  /** Pi applies a forced prompt after every hook, where it would replace the stack's. */
  takeOverForced(): void {
    this.forced ??= this.options.forceSystemPrompt;
    this.options.forceSystemPrompt = undefined;
  }

  /** The facts of the request that Pi is making. `asPiHasIt` is false if its sections broke the policies. */
  ofRequest(messages: Message[], policies: Policies): { facts: Facts; asPiHasIt: boolean } {
    const { sections, tools } = this.replay(messages);
    const permitted = tools.filter(({ name }) => permits(policies.tools, name));
    // Tools can be activated after our hook, and a steering message can bring another stack.
    const names = (skills: Skill[]): string => skills.map(({ name }) => name).join();
    const asPiHasIt =
      permitted.length === tools.length && names(this.skillsUnder(policies.skills)) === names(this.options.skills);
    return {
      facts: this.facts(asPiHasIt ? sections : this.render(permitted, policies, sections), permitted),
      asPiHasIt,
    };
  }

  /** The facts that the next turn would have under these policies. */
  foreseen(messages: Message[], policies: Policies): Facts {
    const { sections, tools: declared } = this.replay(messages);
    const names = this.tools.toolsUnder(policies.tools);
    const registered = this.host.pi.getAllTools().filter(({ name }) => names.includes(name));
    const tools = registered.map((tool) => declared.find(({ name }) => name === tool.name) ?? tool);
    return this.facts(this.render(tools, policies, sections), tools);
  }

  private skillsUnder(policy: Policy | undefined): Skill[] {
    return this.allSkills.filter(({ name }) => permits(policy, name));
  }

  private replay(messages: Message[]): { sections: Section[]; tools: Tool[] } {
    const system = this.host.lib.getCurrentSystemMessage(messages.filter((message) => message.role === "system"));
    const texts = Object.entries({ content: system?.content, ...system?.sections });
    return {
      sections: texts.flatMap(([name, text]) => (typeof text === "string" && text ? [{ name, text }] : [])),
      tools: system?.toolsAdded ?? [],
    };
  }

  private render(tools: Tool[], policies: Policies, earlier: Section[]): Section[] {
    const { options } = this;
    const { model } = this.host.ctx;
    const before = { ...options };
    const registered = this.host.pi.getAllTools().map(({ name }) => name);
    const explainsDeniedTool = (name: string): boolean => registered.includes(name) && !permits(policies.tools, name);
    try {
      Object.assign(options, {
        selectedTools: tools.map(({ name }) => name),
        skills: this.skillsUnder(policies.skills),
        model: model && { id: model.id, name: model.name, provider: model.provider },
        forceSystemPrompt: undefined,
      });
      const sections = splitRendered(this.build(), options.customPrompt, Object.keys(options.sections));
      // Pi sends a section that appeared in mid-session after the others.
      const place = ({ name }: Section): number => earlier.findIndex((known) => known.name === name) + 1 || Infinity;
      return sections.filter(({ name }) => !explainsDeniedTool(name)).sort((a, b) => place(a) - place(b) || 0);
    } finally {
      Object.assign(options, before);
    }
  }

  private facts(sections: Section[], tools: Tool[]): Facts {
    const { ctx, lib } = this.host;
    const { options, allSkills } = this;
    const forced = this.forced ?? options.forceSystemPrompt;
    const declared = tools.filter(({ name }) => !options.hiddenTools.includes(name));
    const reader = declared.some(({ name }) => name === "read") ? "read" : "bash";
    const model: Facts["model"] = ctx.model;
    return {
      cwd: ctx.cwd,
      sessionId: ctx.sessionManager.getSessionId(),
      utcOffsetMinutes: -new Date().getTimezoneOffset(),
      model: model && { provider: model.provider, id: model.id, api: model.api, contextWindow: model.contextWindow },
      sections: forced === undefined ? sections : splitForced(forced, sections),
      tools: declared.map(({ name, description, parameters }) => ({
        name,
        definition: JSON.stringify({ name, description, parameters }),
        snippet: options.toolSnippets[name],
        guidelines: options.toolGuidelines[name] ?? [],
      })),
      toolCatalog: this.tools.catalog(),
      promptGuidelines: options.promptGuidelines,
      skills: allSkills.map(({ name, description, filePath, disableModelInvocation }) => ({
        name,
        description,
        filePath,
        disableModelInvocation,
      })),
      skillsIntro: lib.agent.formatSkillsForPrompt(allSkills, reader).split("<available_skills>")[0]?.trim() ?? "",
      contextFiles: options.contextFiles,
      appendSystemPrompt: options.appendSystemPrompt,
      docsPaths: [lib.agent.getReadmePath(), lib.agent.getDocsPath(), lib.agent.getExamplesPath()],
    };
  }
}
