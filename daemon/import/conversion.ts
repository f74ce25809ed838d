/** The steps of an import that read the upload. They touch no file, and take and give plain data. */
import { ForgeError } from "../../shared/errors.ts";
import { ownValue } from "../../shared/json.ts";
import { PORTABLE_ID } from "../../shared/selector.ts";
import { StackVersion } from "../store/stack-version.ts";
import type { Readings, Source } from "./agents/read.ts";
import { type ImportKind, joinsStack, recognize, type Recognized, type Upload } from "./recognize.ts";
import {
  type Draft,
  draftFromStack,
  draftFromTavern,
  type DraftOptions,
  draftWithBook,
  draftWithScripts,
  type Identity,
  type Parent,
} from "./sillytavern/draft.ts";
import { stackIdFor } from "./sillytavern/ids.ts";
import type { Surroundings } from "./sillytavern/lorebook.ts";

export interface ImportRequest extends Upload, DraftOptions {
  id?: string;
  /** Other tools' agent and rule files, in place of `data`. */
  files?: Source[];
  /** The stack that a lorebook, regex scripts or rules are added to. */
  into?: string;
  /** The imported preset that a card goes on top of. */
  extends?: string;
  dryRun?: boolean;
  overwrite?: boolean;
}

export interface Identified {
  kind: ImportKind;
  fileName: string;
  /** The id that the stack gets unless the request names one. */
  id: string;
}

export interface Converted extends Omit<Draft, "report"> {
  report?: string;
  /** The report's main points. */
  notes: string[];
}

/** The stack that a lorebook or regex scripts join. */
interface Joined {
  text: string;
  file: string;
  whole?: Surroundings;
}

export interface Conversion {
  identifyUpload(request: ImportRequest): Identified | Promise<Identified>;
  convertUpload(
    request: ImportRequest,
    identity: Identity,
    into?: Joined,
    parent?: Parent,
  ): Converted | Promise<Converted>;
  readAgentFiles(sources: Source[], takesAny: boolean): Readings | Promise<Readings>;
}

export function identifyUpload(request: ImportRequest): Identified {
  const upload = recognize(request);
  const { kind, fileName, document } = upload;
  refuseMisfits(upload, request);
  const own = kind === "stack" ? ownValue(document.value, "id") : undefined;
  const id = typeof own !== "string" ? stackIdFor(fileName, kind) : PORTABLE_ID.test(own) ? own : stackIdFor(own, kind);
  return { kind, fileName, id };
}

export function convertUpload(request: ImportRequest, identity: Identity, into?: Joined, parent?: Parent): Converted {
  const upload = recognize(request);
  const target = (): StackVersion => StackVersion.fromText(into?.text ?? '{"items":[]}', into?.file);
  const { report, ...draft } =
    upload.kind === "regex"
      ? draftWithScripts(upload, target())
      : upload.kind === "lorebook"
        ? draftWithBook(upload, target(), into?.whole)
        : (upload.kind === "stack" ? draftFromStack : draftFromTavern)(upload, identity, request, parent);
  return { ...draft, report: report?.markdown(), notes: report?.summary() ?? [] };
}

/** An option that would have no effect is more likely a mix-up of files. */
function refuseMisfits({ kind, fileName }: Recognized, request: ImportRequest): void {
  const misfits = {
    "--card": request.card && kind !== "preset",
    "--into": request.into !== undefined && !joinsStack(kind),
    "--extends": request.extends !== undefined && kind !== "card",
    "--keep-tools": request.keepTools && kind !== "card" && kind !== "preset",
    "--set": joinsStack(kind) && Object.keys(request.set ?? {}).length > 0,
  };
  const [option] = Object.entries(misfits).find(([, isMisfit]) => isMisfit) ?? [];
  if (option)
    throw new ForgeError(
      "BAD_REQUEST",
      `${fileName} is a ${kind} file, to which ${option} does not apply. Leave it out.`,
    );
}
