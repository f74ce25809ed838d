import type { SystemMessage, Tool } from "@earendil-works/pi-ai";
import type { BeforeAgentStartEvent, ExtensionCommandContext, Skill } from "@earendil-works/pi-coding-agent";
import type { Facts, Section } from "../../shared/facts.ts";
import type { ActiveStack } from "../../shared/pi-protocol.ts";
import { permits, type Policy, restricts } from "../../shared/policy.ts";
import type { Host, Message } from "../host.ts";
import { splitForced, splitRendered } from "./sections.ts";
import { modelFacts, type ModelInUse } from "../state/model.ts";
import type { ToolPolicy } from "../state/tools.ts";

type Options = BeforeAgentStartEvent["systemPromptOptions"];
/** A preview also names the model, where it is not the one that Pi has now. */
type Policies = Pick<ActiveStack, "tools" | "skills"> & { inUse?: ModelInUse };

/** As Pi's `model` section names it. */
function identityOf({ id, name, provider }: NonNullable<Options["model"]>): string {
  return `${name} (${name === id ? "" : `id: ${id}, `}provider: ${provider})`;
}

/** Pi's prompt options, and its builder. Pi exports no builder, so the options are edited, rendered and put back. */
export class PiPrompt {
  /** The prompt that another extension forced, once it has been taken over. */
  private forced?: string;
  /** Pi has made a request, and goes on with a copy of the options that is out of our reach. */
  private isCopied = false;
  readonly allSkills: Skill[];
  private readonly firstTools: string[];

  private constructor(
    private readonly host: Host,
    private readonly tools: ToolPolicy,
    private readonly options: Options,
    private readonly build: () => string,
  ) {
    this.allSkills = options.skills;
    this.firstTools = options.selectedTools;
  }

  static ofRun(host: Host, tools: ToolPolicy, event: BeforeAgentStartEvent): PiPrompt {
    return new PiPrompt(host, tools, event.systemPromptOptions, () => event.systemPrompt);
  }

  /** Before the first run, only a command can reach the options. */
  static ofCommand(host: Host, tools: ToolPolicy, ctx: ExtensionCommandContext): PiPrompt {
    return new PiPrompt(host, tools, ctx.getSystemPromptOptions() as Options, () => ctx.getSystemPrompt());
  }

  /** Active tools that Pi does not declare to the model. */
  get hiddenTools(): string[] {
    return this.options.hiddenTools;
  }

  filterSkills(policy: Policy | undefined): void {
    this.options.skills = this.skillsUnder(policy);
  }

  /** Pi applies a forced prompt after every hook, where it would replace that of a stack, now or later in the run. */
  takeOverForced(hasStack: boolean): void {
    const { forceSystemPrompt } = this.options;
    if (forceSystemPrompt === undefined) return;
    if (!this.isCopied) [this.forced, this.options.forceSystemPrompt] = [forceSystemPrompt, undefined];
    else if (hasStack) throw new Error("Another extension has fixed the prompt for this run. Send your message again.");
  }

  /** With no stack, a forced prompt that was taken over is put back. */
  asPiWouldSend(messages: Message[]): Message[] | undefined {
    this.isCopied = true;
    if (this.forced === undefined) return undefined;
    const head: SystemMessage = {
      role: "system",
      content: this.forced,
      toolsAdded: this.replay(messages).tools,
      timestamp: 0,
    };
    return [head, ...messages.filter(({ role }) => role !== "system")];
  }

  /** The facts of the request that Pi is making. */
  ofRequest(messages: Message[], policies: Policies): Facts {
    const { sections, tools } = this.replay(messages);
    const permitted = tools.filter(({ name }) => permits(policies.tools, name));
    // Tools can be activated after our hook, and a steering message can bring another stack.
    const names = (skills: Skill[]): string => skills.map(({ name }) => name).join();
    const obeysPolicies =
      permitted.length === tools.length && names(this.skillsUnder(policies.skills)) === names(this.options.skills);
    return this.facts(obeysPolicies ? sections : this.render(permitted, policies, sections), permitted, policies);
  }

  /** The facts that the next turn would have under these policies, and the system message with which Pi would start it. */
  ofNextTurn(messages: Message[], policies: Policies): { facts: Facts; update: SystemMessage } {
    const { sections: earlier, tools: declared } = this.replay(messages);
    const names = this.tools.toolsUnder(policies.tools);
    const registered = this.host.pi.getAllTools();
    const order = new Set([...declared.map(({ name }) => name), ...this.host.pi.getActiveTools(), ...names]);
    const tools = [...order].flatMap(
      (name) =>
        (names.includes(name) &&
          registered.some((tool) => tool.name === name) &&
          [...declared, ...registered].find((tool) => tool.name === name)) ||
        [],
    );
    const sections = this.render(tools, policies, earlier);
    const isIn = (list: Section[], { name, text }: Section, exactly: boolean): boolean =>
      list.some((other) => other.name === name && (!exactly || other.text === text));
    const changes = [
      ...sections.filter((section) => !isIn(earlier, section, true)).map(({ name, text }) => [name, text] as const),
      ...earlier
        .filter((section) => section.name !== "content" && !isIn(sections, section, false))
        .map(({ name }) => [name, null] as const),
    ];
    const toolChanges = this.host.lib.getToolStateChanges(declared, tools);
    return {
      facts: this.facts(sections, tools, policies),
      update: { role: "system", content: "", sections: Object.fromEntries(changes), ...toolChanges, timestamp: 0 },
    };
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

  private render(tools: { name: string }[], policies: Policies, earlier: Section[]): Section[] {
    const { options } = this;
    const { model } = policies.inUse ?? this.host.ctx;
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
      // Before the first run, Pi's builder names the present model whatever the options say.
      const own = this.host.ctx.model;
      const built = own && model ? this.build().replace(identityOf(own), () => identityOf(model)) : this.build();
      const sections = splitRendered(built, options.customPrompt, Object.keys(options.sections));
      // Pi sends a section that appeared in mid-session after the others.
      const place = ({ name }: Section): number => earlier.findIndex((known) => known.name === name) + 1 || Infinity;
      return sections.filter(({ name }) => !explainsDeniedTool(name)).sort((a, b) => place(a) - place(b) || 0);
    } finally {
      Object.assign(options, before);
    }
  }

  private facts(sections: Section[], tools: Tool[], policies: Policies): Facts {
    const { pi, ctx, lib } = this.host;
    const { options, allSkills } = this;
    const forced = this.forced ?? options.forceSystemPrompt;
    const declared = tools.filter(({ name }) => !options.hiddenTools.includes(name));
    const reader = declared.some(({ name }) => name === "read") ? "read" : "bash";
    const { model, thinkingLevel } = policies.inUse ?? { model: ctx.model, thinkingLevel: pi.getThinkingLevel() };
    const unfiltered = (): Section[] =>
      restricts(policies.tools) || restricts(policies.skills)
        ? this.render(
            this.firstTools.map((name) => ({ name })),
            {},
            [],
          )
        : sections;
    return {
      cwd: ctx.cwd,
      sessionId: ctx.sessionManager.getSessionId(),
      utcOffsetMinutes: -new Date().getTimezoneOffset(),
      ...modelFacts(this.host, model, thinkingLevel),
      sections: forced === undefined ? sections : splitForced(forced, sections, unfiltered()),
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
