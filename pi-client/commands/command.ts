import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Trust } from "../../shared/pi-protocol.ts";
import type { DaemonLink } from "../daemon-link.ts";
import type { Host } from "../host.ts";
import type { Output } from "../output.ts";
import type { PayloadCapture } from "../request/capture.ts";
import type { Report } from "../request/report.ts";
import type { Snapshots } from "../request/snapshots.ts";
import type { Turns } from "../request/turns.ts";
import type { ModelSwitch } from "../state/model.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { BranchState } from "../state/branch.ts";
import type { Selection } from "../state/selection.ts";
import type { Story } from "../state/story.ts";

/** What commands work with. */
export interface CommandParts {
  host: Host;
  trust: Trust;
  link: DaemonLink;
  output: Output;
  report: Report;
  selection: Selection;
  models: ModelSwitch;
  turns: Pick<Turns, "isRunning">;
  capture: PayloadCapture;
  snapshots: Snapshots;
  secrets: Secrets;
  branch: BranchState;
  story: Story;
}

export interface Invocation {
  /** What follows the command's name, as it was typed. */
  text: string;
  ctx: ExtensionCommandContext;
}

export interface Subcommand {
  /** Its arguments, as the help shows them. */
  usage?: string;
  description: string;
  /** Other spellings, which help and Tab leave out. */
  aliases?: string[];
  /** What Tab offers after it. */
  completions?: string[];
  takesStack?: boolean;
  /** Returns what to show. */
  run(parts: CommandParts, words: string[], invocation: Invocation): Promise<string> | string;
}

export type Subcommands = Record<string, Subcommand>;
