import { errorText, ForgeError } from "../../shared/errors.ts";
import type { MacroDefinition, MacroInfo, SlotContext, SlotDefinition, SlotInfo } from "../../shared/module-api.ts";
import type { PackageRender, PiCalls } from "../../shared/pi-protocol.ts";
import { macroContext, slotContext } from "../../shared/render-context.ts";
import { deepFreeze } from "./environment.ts";
import type { Macro, Slot, TurnState } from "./turn-state.ts";
import { finishNow, waitFor, type Work } from "./work.ts";

/** Asks the Pi in which a package registered a macro or slot to render it. */
export type RenderInPi = (request: PackageRender) => Promise<ReturnType<PiCalls["render"]>>;

/** Fails here, as the macro's own failure, for a value that could not be printed later. */
function plainData(value: unknown): unknown {
  if (typeof value === "string") return value;
  const json = JSON.stringify(value) as string | undefined;
  return json && deepFreeze(JSON.parse(json));
}

function passOn(diagnostics: SlotContext["diagnostics"], state: TurnState): void {
  for (const { level, message } of diagnostics) {
    state.report(level === "error" ? "error" : "warning", "slot-report", String(message));
  }
}

export function moduleMacro(definition: MacroDefinition): Macro {
  return {
    ...definition,
    *expand(call, state) {
      const snapshot = yield* state.snapshotFor(definition);
      const context = macroContext(snapshot, definition.name, call.rawArgs, (index) => finishNow(call.arg(index)));
      return plainData(yield* waitFor(definition.render(context)));
    },
  };
}

export function moduleSlot(definition: SlotDefinition): Slot {
  return {
    ...definition,
    *render(item, state) {
      const context = slotContext(yield* state.snapshotFor(definition), definition, item);
      const value = yield* waitFor(definition.render(context));
      passOn(context.diagnostics, state);
      return value;
    },
  };
}

/** A Pi cannot call back into the evaluator, so a package's macro gets all its arguments expanded. */
export function packageMacro(info: MacroInfo, renderInPi: RenderInPi): Macro {
  return {
    ...info,
    *expand(call, state) {
      const args: string[] = [];
      for (const index of call.rawArgs.keys()) args.push(yield* call.arg(index));
      return yield* renderRemotely(info, { kind: "macro", rawArgs: call.rawArgs, args }, state, renderInPi);
    },
  };
}

export function packageSlot(info: SlotInfo, renderInPi: RenderInPi): Slot {
  return { ...info, render: (item, state) => renderRemotely(info, { kind: "slot", item }, state, renderInPi) };
}

function* renderRemotely(
  info: MacroInfo,
  call: PackageRender["call"],
  state: TurnState,
  ask: RenderInPi,
): Work<unknown> {
  const snapshot = yield* state.snapshotFor(info);
  const { value, variables, diagnostics = [] } = yield* waitFor(ask({ snapshot, name: info.name, call }));
  state.replaceVariables(variables);
  passOn(diagnostics, state);
  return value;
}

/** A renderer's failure costs only its own output. A limit of the whole compile still ends it. */
export function rendererFailure(what: string, error: unknown): string {
  if (error instanceof ForgeError) throw error;
  return `${what} failed: ${errorText(error).replace(/\.$/, "")}.`;
}
