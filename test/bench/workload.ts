import type { Pi } from "../../e2e/support/pi.ts";
import type { PiOptions, Project } from "../../e2e/support/project.ts";
import { longSession } from "../../e2e/support/sessions.ts";
import { block, history } from "../../e2e/support/stacks.ts";

const MESSAGE_CHARS = 2048;
const WORDS = "the parser keeps each token with its span so that a later error can point at line and column".split(" ");

export function prose(opening: string, chars: number, seed = 0): string {
  let text = opening;
  for (let word = seed; text.length < chars; word += 7) text += ` ${WORDS[word % WORDS.length]}`;
  return text.slice(0, chars);
}

/** It has one ticket name, such as `task-7-open`, which one of the stack's rules rewrites. */
function messageText(index: number): string {
  return prose(`Message ${index} is about task-${index % 20}-open.`, MESSAGE_CHARS, index);
}

export function macroStack(id: string, blocks: number) {
  const text = (n: number) => `Rule ${n} for {{upper::{{team}}}} in {{cwd}} on {{date}}: keep {{tools}} in mind.`;
  return {
    id,
    variables: { team: "storage" },
    items: [...Array.from({ length: blocks }, (_, n) => block(`block-${n}`, text(n))), history()],
  };
}

/** The default stack: 30 blocks with macros and 20 history rules. */
export function benchStack() {
  const rules = Array.from({ length: 20 }, (_, n) => ({
    id: `rule-${n}`,
    stage: "history",
    pattern: `\\b\\w+-${n}-\\w+\\b`,
    flags: "gi",
    replace: "[ticket]",
  }));
  return { ...macroStack("default", 30), regex: { rules } };
}

export function writeBenchStack(project: Project): void {
  project.writeStack(benchStack());
}

export function benchSession(project: Project, messages: number): string {
  return longSession(project, messages, messageText);
}

/** A Pi with a session of its own, the same for each `messages`. */
export function resume(project: Project, messages: number, options: PiOptions = {}): Pi {
  return project.startPi({ ...options, args: ["--session", benchSession(project, messages)] });
}

/** Milliseconds from `since` until the provider holds the request of a new turn. */
export async function timeToRequest(project: Project, pi: Pi, stock: boolean, since = performance.now()) {
  const { at, raw } = await pi.ask(messageText(7));
  project.provider.requests.length = 0;
  if (raw.includes("task-7-open") !== stock) throw new Error(`The stack's rules ${stock ? "ran" : "did not run"}.`);
  return at - since;
}
