/** Where the parts of a resolved stack come from. Each stack is named by its selector. */
export interface Origins {
  /** Both in the order of the resolved stack. */
  items: EntryOrigin[];
  rules: EntryOrigin[];
  /** One with no `from` is a default. */
  settings: { path: string; value?: unknown; from?: string }[];
}

export interface EntryOrigin {
  id: string;
  from: string;
  /** The stacks that override some of its fields, in the order of the merge. */
  changedBy: string[];
  /** The absolute path of the file that holds a block's text. */
  textFile?: string;
}

/** What a stack gets from its parents. */
export interface Heritage {
  /** As their files have it, with no defaults filled in. */
  fields: Record<string, unknown>;
  origins: Origins;
  /** In the order of the merge. */
  parents: { selector: string; file: string }[];
  /** The text of each block that keeps it in a file, by the block's id. */
  texts: Record<string, string>;
}
