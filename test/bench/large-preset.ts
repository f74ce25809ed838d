const PROMPTS = 500;
const PARAGRAPHS = 21;
const ROLES = ["system", "system", "system", "user", "assistant"];

/** About 270 bytes, with the macros that real presets use most. */
function paragraph(prompt: number, index: number): string {
  const macros = [
    `{{// Note ${index} is for {{user}} alone.}}{{trim}}`,
    `{{setvar::rule${prompt}::Keep watch ${index} with {{char}}.}}`,
    `{{getvar::rule${prompt - 1}}}`,
    `{{if .rule${prompt}}}The watch is kept.{{else}}Nobody is on deck.{{/if}}`,
    "The wind is {{random::fair::foul::gone}} at {{roll:2d6}} knots.",
    "<USER> steers. 灯塔的光扫过海面。",
  ];
  const prose = "The tide turns at the harbor wall, and the ferry waits for its last passenger. ".repeat(3);
  return prose + macros[index % macros.length];
}

function prompt(index: number) {
  return {
    identifier: `prompt-${index}`,
    name: `Rule ${index}`,
    system_prompt: false,
    role: ROLES[index % ROLES.length],
    content: Array.from({ length: PARAGRAPHS }, (_, line) => paragraph(index, line)).join("\n"),
    injection_position: Number(index % 20 === 19),
    injection_depth: index % 7,
  };
}

/** The JSON of a SillyTavern preset of 3 MB: 500 prompts, nine in ten of them enabled, and 20 regex scripts. */
export function largePreset(): string {
  const history = { identifier: "chatHistory", name: "Chat history", system_prompt: true, marker: true };
  const prompts = Array.from({ length: PROMPTS }, (_, index) => (index === 400 ? history : prompt(index)));
  const order = prompts.map(({ identifier }, index) => ({ identifier, enabled: index % 10 !== 3 }));
  const scripts = Array.from({ length: 20 }, (_, index) => ({
    scriptName: `Hide log ${index}`,
    findRegex: `/<log${index}>[^]*?<\\/log${index}>/g`,
    replaceString: "",
    placement: [2],
    promptOnly: true,
    minDepth: 2,
  }));
  return JSON.stringify({
    prompts,
    prompt_order: [{ character_id: 100001, order }],
    extensions: { regex_scripts: scripts },
  });
}
