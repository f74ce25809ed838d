import type { Paths } from "../lifecycle/paths.ts";
import { Activation } from "./activation.ts";
import { BlockFiles } from "./block-files.ts";
import { Dependents } from "./dependents.ts";
import { GoodVersions } from "./good-versions.ts";
import { LayerLists } from "./layer-lists.ts";
import { Library } from "./library.ts";
import { Remembered } from "./remembered.ts";
import { Revisions } from "./revisions.ts";
import { StackWriter } from "./writer.ts";

export interface Store {
  remembered: Remembered;
  revisions: Revisions;
  goodVersions: GoodVersions;
  library: Library;
  layerLists: LayerLists;
  dependents: Dependents;
  writer: StackWriter;
  blockFiles: BlockFiles;
  activation: Activation;
}

export function openStore(paths: Paths, onChange: () => void, packages?: Library["packages"]): Store {
  const remembered = new Remembered(paths);
  const revisions = new Revisions(paths);
  const goodVersions = new GoodVersions(revisions, remembered);
  const library = new Library(paths, revisions, onChange, packages);
  const layerLists = new LayerLists(paths, remembered);
  const dependents = new Dependents(library, layerLists);
  return {
    remembered,
    revisions,
    goodVersions,
    library,
    layerLists,
    dependents,
    writer: new StackWriter(paths, library, revisions, dependents),
    blockFiles: new BlockFiles(library, revisions),
    activation: new Activation(library, revisions, goodVersions, layerLists),
  };
}
