import type { Session } from "../session.ts";

export interface Subcommand {
  /** Its arguments, as the help shows them. */
  usage?: string;
  description: string;
  /** What Tab offers after it. */
  completions?: string[];
  takesStack?: boolean;
  /** Returns what to show. */
  run(session: Session, words: string[]): Promise<string> | string;
}

export type Subcommands = Record<string, Subcommand>;
