const FRONT_MATTER = /^---[ \t]*\n(?:.*\n)*?---[ \t]*(?:\n|$)/;

/** What a block takes from a file, and all that stands before that. */
export function bodyOf(text: string): { body: string; lead: string } {
  const plain = text.replace(/\r\n?/g, "\n");
  const rest = plain.replace(FRONT_MATTER, "").trimStart();
  return { body: rest.trimEnd(), lead: plain.slice(0, plain.length - rest.length) };
}

/** The block with its file's text in itself. */
export function inlined<Block extends { template?: unknown }>(block: Block, text: string): Block {
  return { ...block, file: undefined, content: bodyOf(text).body, template: block.template ?? false };
}
