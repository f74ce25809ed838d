/** Where the parts of a resolved stack come from. Each stack is named by its selector. */
export interface Origins {
  /** Both in the order of the resolved stack. */
  items: EntryOrigin[];
  rules: EntryOrigin[];
  /** One with no `from` is a default. */
  settings: { path: string; value: unknown; from?: string }[];
}

export interface EntryOrigin {
  id: string;
  from: string;
  /** The stacks that override some of its fields, in the order of the merge. */
  changedBy: string[];
  /** The absolute path of the file that holds a block's text. */
  textFile?: string;
}
