import type { Registrations } from "../../shared/catalog.ts";
import type { Variables } from "../../shared/json.ts";
import type { PackageRender } from "../../shared/pi-protocol.ts";
import type { RenderedTurn } from "../../shared/plan.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import type { RequestInput } from "../compiler/layout.ts";
import { renderTurn } from "../compiler/render.ts";
import { packageMacro, packageSlot, type RenderInPi } from "../compiler/user-renderers.ts";
import type { Modules } from "./modules/modules.ts";

/** Whose macros and slots a compile may use. */
export interface Audience {
  projectCode: boolean;
  pi?: { clientId: string; sessionId: string; packages: Registrations };
}

/** A turn's output, as a Pi keeps it for the turn's later requests. */
export function parseTurn(json: string | undefined): RenderedTurn | undefined {
  return json === undefined ? undefined : (JSON.parse(json) as RenderedTurn);
}

/** Runs a stack's macros and slots with those modules and Pi packages that the audience may use. */
export class Renderer {
  constructor(
    private readonly modules: Modules,
    private readonly renderInPi: (clientId: string, request: PackageRender) => ReturnType<RenderInPi>,
  ) {}

  async render(
    stack: Stack,
    { projectCode, pi }: Audience,
    { facts, conversation, place }: Pick<RequestInput, "facts" | "conversation" | "place">,
    sessionVariables: Variables,
  ): ReturnType<typeof renderTurn> {
    await this.modules.load(projectCode);
    const renderInPi: RenderInPi = (request) => this.renderInPi(pi?.clientId ?? "", request);
    const registry = this.modules.registry(projectCode, {
      macros: pi?.packages.macros.map((info) => packageMacro(info, renderInPi)) ?? [],
      slots: pi?.packages.slots.map((info) => packageSlot(info, renderInPi)) ?? [],
    });
    return renderTurn(
      { stack, facts, registry, conversation, sessionVariables, now: Date.now(), random: Math.random },
      place,
    );
  }
}
