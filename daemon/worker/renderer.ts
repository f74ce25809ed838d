import type { Registrations } from "../../shared/catalog.ts";
import type { Variables } from "../../shared/json.ts";
import type { Interlude, PackageRender } from "../../shared/pi-protocol.ts";
import type { RenderedTurn } from "../../shared/plan.ts";
import type { Stack } from "../../shared/stack-schema.ts";
import { mayHoldMacros } from "../../shared/text.ts";
import { dialectOf } from "../compiler/dialects/index.ts";
import { greetingItems, pickedIn } from "../compiler/greeting.ts";
import type { RequestInput } from "../compiler/layout.ts";
import { renderGreeting, type RenderInput, renderTurn, renderTyped } from "../compiler/render.ts";
import { packageMacro, packageSlot, type RenderInPi } from "../compiler/user-renderers.ts";
import type { Modules } from "./modules/modules.ts";

/** Whose macros and slots a compile may use. */
export interface Audience {
  projectCode: boolean;
  pi?: { clientId: string; sessionId: string; packages: Registrations };
}

type Situation = Pick<RequestInput, "facts" | "conversation" | "kept">;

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
    audience: Audience,
    situation: Situation & Pick<RequestInput, "place">,
    variables: Variables,
  ): ReturnType<typeof renderTurn> {
    const generation = situation.place.isSwipe ? "swipe" : "normal";
    return renderTurn({ ...(await this.inputOf(stack, audience, situation, variables)), generation }, situation.place);
  }

  /** Runs the greeting's macros afresh: those of the one with that number, from 1, or else of the present one. */
  async greet(
    stack: Stack,
    audience: Audience,
    situation: Situation,
    variables: Variables,
    number?: number,
  ): ReturnType<typeof renderGreeting> {
    const picked = number ? greetingItems(stack)[number - 1] : pickedIn(stack, situation.kept ?? []);
    return renderGreeting(await this.inputOf(stack, audience, { ...situation, kept: [] }, variables), picked);
  }

  async expand(
    stack: Stack,
    audience: Audience,
    situation: Situation,
    variables: Variables,
    typed: string,
  ): Promise<Interlude> {
    if (!dialectOf(stack).expandsTyped || !mayHoldMacros(typed)) return { text: typed, greeted: [], variables };
    return renderTyped(await this.inputOf(stack, audience, situation, variables), typed);
  }

  private async inputOf(
    stack: Stack,
    { projectCode, pi }: Audience,
    { facts, conversation, kept }: Situation,
    sessionVariables: Variables,
  ): Promise<RenderInput> {
    await this.modules.load(projectCode);
    const renderInPi: RenderInPi = (request) => this.renderInPi(pi?.clientId ?? "", request);
    const registry = this.modules.registry(projectCode, {
      macros: pi?.packages.macros.map((info) => packageMacro(info, renderInPi)) ?? [],
      slots: pi?.packages.slots.map((info) => packageSlot(info, renderInPi)) ?? [],
    });
    const chance = { now: Date.now(), random: Math.random };
    return { stack, facts, registry, conversation, kept, sessionVariables, lore: facts.lore, ...chance };
  }
}
