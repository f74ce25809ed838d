import { readAgentFiles } from "../../daemon/import/agents/read.ts";
import * as conversion from "../../daemon/import/conversion.ts";
import { Importer } from "../../daemon/import/importer.ts";
import { requireLoaded } from "../../daemon/store/resolve.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { test as base, TRUSTED } from "./scratch.ts";
import { upload } from "./tavern.ts";

type Run = (file: string | object, name: string, options?: object) => ReturnType<Importer["import"]>;

/** Imports into a real store. */
export const test = base.extend<{ run: Run; resolved: (id: string) => Stack }>({
  run: ({ scratch, store }, use) => {
    const importer = new Importer({ paths: scratch.paths, ...store });
    return use((file, name, options) =>
      importer.import(
        { ...upload(file, name), ...options },
        { ...conversion, readAgentFiles },
        async ({ diagnostics }) => diagnostics,
      ),
    );
  },
  resolved: ({ store }, use) => use((id) => requireLoaded(store.library.get(id, TRUSTED).resolution).stack),
});
