import { pathToFileURL } from "node:url";
import { checkDefinition, describe, type ModuleReport } from "../../../shared/catalog.ts";
import { withDeadline } from "../../../shared/deadline.ts";
import type { Diagnostic } from "../../../shared/diagnostics.ts";
import { errorText } from "../../../shared/errors.ts";
import { ownValue } from "../../../shared/json.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { MacroDefinition, ModuleApi, SlotDefinition } from "../../../shared/module-api.ts";
import { createHelpers } from "../../../shared/render-helpers.ts";
import type { Scope } from "../../../shared/selector.ts";
import { createRegistry } from "../../compiler/registry.ts";
import type { Macro, Registry, Slot } from "../../compiler/turn-state.ts";
import { moduleMacro, moduleSlot } from "../../compiler/user-renderers.ts";
import { isInside, type Paths } from "../../lifecycle/paths.ts";
import type { ModuleClock } from "./clock.ts";
import { moduleFiles } from "./files.ts";
import { ModuleOwner } from "./owner.ts";

interface UserModule {
  number: number;
  file: string;
  scope: Scope;
  state: "loading" | "loaded" | "failed";
  macros: Set<Macro>;
  slots: Set<Slot>;
  problems: Set<string>;
  cleanUp?: unknown;
}

const PROBLEMS_PER_MODULE = 10;

/** Users' modules, inside the worker. Project modules are not even imported until a caller has consent for them. */
export class Modules {
  private readonly all: UserModule[] = [];
  private readonly scopes: Partial<Record<Scope, Promise<void>>> = {};
  private readonly owner: ModuleOwner;

  constructor(
    private readonly paths: Paths,
    private readonly clock: ModuleClock,
    /** Files that ended an earlier worker, with the reason. */
    private readonly barred: Map<string, string>,
    private readonly announce: (number: number, file: string) => Promise<void>,
  ) {
    this.owner = new ModuleOwner(clock);
  }

  async load(projectCode: boolean): Promise<void> {
    await (this.scopes.global ??= this.loadScope("global"));
    if (projectCode) await (this.scopes.project ??= this.loadScope("project"));
  }

  registry(projectCode: boolean, more: { macros: Macro[]; slots: Slot[] } = { macros: [], slots: [] }): Registry {
    const sources = [...this.visible(projectCode).filter(({ state }) => state !== "failed"), more];
    return createRegistry(
      sources.flatMap(({ macros }) => [...macros]),
      sources.flatMap(({ slots }) => [...slots]),
    );
  }

  report(projectCode: boolean): ModuleReport {
    const { macros, slots } = this.registry(projectCode);
    return {
      macros: [...macros.values()].map(describe),
      slots: [...slots.values()].map(describe),
      files: this.visible(projectCode).map(({ file, state }) => ({ file, loaded: state === "loaded" })),
      diagnostics: this.diagnostics(projectCode),
    };
  }

  diagnostics(projectCode: boolean): Diagnostic[] {
    return this.visible(projectCode).flatMap(({ file, problems }) =>
      [...problems].map((message): Diagnostic => ({ level: "warning", code: "module-failed", message, file })),
    );
  }

  /** The API of the module whose code is running, for those that import it. */
  currentApi(): ModuleApi {
    const module = this.all[this.owner.current - 1] ?? this.all.find(({ state }) => state === "loading");
    if (!module) throw new Error("Register macros and slots while your module loads.");
    return this.apiFor(module);
  }

  /** Notes an error that nobody caught. Returns false if it is not a module's. */
  blame(error: unknown, promise?: object): boolean {
    const trace = String(ownValue(error, "stack"));
    const module =
      this.all[(promise ? this.owner.of(promise) : this.owner.current) - 1] ??
      this.all.find(({ file }) => trace.includes(pathToFileURL(file).href) || trace.includes(file));
    if (module && module.problems.size < PROBLEMS_PER_MODULE)
      module.problems.add(`The module threw in the background: ${errorText(error)}`);
    return module !== undefined;
  }

  async cleanUp(): Promise<void> {
    const run = async ({ cleanUp }: UserModule): Promise<unknown> =>
      typeof cleanUp === "function" && (cleanUp as () => Promise<unknown>)();
    await Promise.allSettled(this.all.map(run));
  }

  private visible(projectCode: boolean): UserModule[] {
    return this.all.filter(({ scope }) => projectCode || scope === "global");
  }

  private async loadScope(scope: Scope): Promise<void> {
    for (const file of moduleFiles(this.paths, scope)) {
      const module: UserModule = {
        number: this.all.length + 1,
        file,
        scope,
        state: "loading",
        macros: new Set(),
        slots: new Set(),
        problems: new Set(),
      };
      this.all.push(module);
      await this.announce(module.number, file);
      this.clock.noteLoading(module.number);
      try {
        if (this.barred.has(file)) throw new Error(this.barred.get(file));
        const registering = this.owner.run(module.number, () => this.register(module));
        module.cleanUp = await withDeadline(() => registering, LIMITS.moduleRegisterMs, "it took too long to register");
        module.state = "loaded";
      } catch (error) {
        module.state = "failed";
        module.problems.add(
          `The module is not loaded: ${errorText(error).replace(/\.$/, "")}. Mend it, then run /preset reload.`,
        );
      }
      this.clock.noteLoading(0);
    }
  }

  private async register(module: UserModule): Promise<unknown> {
    const exported = (await import(pathToFileURL(module.file).href)) as {
      default?: { register?: unknown; default?: unknown };
      register?: unknown;
    };
    const forms = [exported.default, exported.register, exported.default?.register, exported.default?.default];
    const register = forms.find((form) => typeof form === "function") as ((api: ModuleApi) => unknown) | undefined;
    if (!register && !module.macros.size && !module.slots.size) throw new Error("it exports no register function");
    return register?.call(exported.default, this.apiFor(module));
  }

  private apiFor(module: UserModule): ModuleApi {
    const seesProject = module.scope === "project";
    const add = <Entry extends Macro | Slot>(
      kind: "macros" | "slots",
      entries: Set<Entry>,
      entry: Entry,
    ): (() => void) => {
      const taken = this.registry(seesProject)[kind].get(entry.name);
      if (taken) throw new Error(`the name "${entry.name}" is already registered (${taken.source})`);
      entries.add(entry);
      return () => void entries.delete(entry);
    };
    return {
      cwd: this.paths.project,
      forgeDir: this.paths.forgeFolders[module.scope].find((dir) => isInside(dir, module.file)) ?? "",
      extensionPath: module.file,
      helpers: createHelpers(),
      registerMacro: (definition) => add("macros", module.macros, moduleMacro(this.guarded(module, definition))),
      registerSlot: (definition) => add("slots", module.slots, moduleSlot(this.guarded(module, definition))),
      getRegisteredMacros: () => this.report(seesProject).macros,
      getRegisteredSlots: () => this.report(seesProject).slots,
    };
  }

  /** The definition, with a renderer that runs under its module's name and time limit. */
  private guarded<Definition extends MacroDefinition | SlotDefinition>(
    module: UserModule,
    definition: Definition,
  ): Definition {
    checkDefinition(definition);
    const render = (context: never): unknown => {
      const value = this.owner.run(module.number, () => definition.render(context));
      const isAsync = typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
      return isAsync
        ? withDeadline(() => Promise.resolve(value), LIMITS.moduleRenderMs, `${module.file} took too long to render`)
        : value;
    };
    return { ...describe(definition), source: module.file, render } as Definition;
  }
}
