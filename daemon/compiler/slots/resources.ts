import { permits } from "../../../shared/policy.ts";
import { escapeXml } from "../../../shared/render-helpers.ts";
import { type BuiltIn, lines, sectionBody } from "./slot.ts";

export const skillsSlot: BuiltIn = {
  name: "skills",
  description: "The loaded skills that the stack's policy permits.",
  text({ format, requireReadTool }, { stack, facts, helpers }) {
    const skills = facts.skills.filter((skill) => !skill.disableModelInvocation && permits(stack.skills, skill.name));
    if (!skills.length || (requireReadTool && !facts.tools.some((tool) => tool.name === "read"))) return "";
    if (format === "plain") {
      const rows = skills.flatMap((skill) => [
        helpers.plainBullet(skill.name, skill.description),
        `  Location: ${skill.filePath}`,
      ]);
      return lines(facts.skillsIntro, "", "Available skills:", rows);
    }
    const rows = skills.flatMap(({ name, description, filePath }) => [
      "  <skill>",
      `    <name>${escapeXml(name)}</name>`,
      `    <description>${escapeXml(description)}</description>`,
      `    <location>${escapeXml(filePath)}</location>`,
      "  </skill>",
    ]);
    return lines(facts.skillsIntro, "", "<available_skills>", rows, "</available_skills>");
  },
};

export const projectContextSlot: BuiltIn = {
  name: "project-context",
  description: "AGENTS.md and the project's other context files.",
  text({ format }, { facts: { contextFiles }, helpers }) {
    if (!contextFiles.length) return "";
    const lead = "Project-specific instructions and guidelines:";
    if (format === "plain") {
      const files = contextFiles.map(({ path, content }) =>
        lines(`Path: ${path}`, helpers.indentPlainBlock(content, 2)),
      );
      return ["Project context:", lead, ...files].join("\n\n").trimEnd();
    }
    const files = contextFiles.map(({ path, content }) =>
      lines(`<project_instructions path="${escapeXml(path)}">`, content, "</project_instructions>"),
    );
    return ["<project_context>", lead, ...files, "</project_context>"].join("\n\n");
  },
};

export const piDocsSlot: BuiltIn = {
  name: "pi-docs",
  description: "Where Pi's own documentation is, and when to read it.",
  // Pi builds no docs section when the user has a custom system prompt.
  text: (_options, state) =>
    sectionBody(state, "docs") ??
    lines(
      "Pi's documentation is at:",
      state.facts.docsPaths.map((path) => `- ${path}`),
    ),
};
