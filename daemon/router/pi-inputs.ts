import * as z from "zod";
import type { Registrations } from "../../shared/catalog.ts";
import type { HistoryMessage } from "../../shared/conversation.ts";
import { THINKING_LEVELS } from "../../shared/facts.ts";
import { isRecord } from "../../shared/json.ts";
import type { KeptMessage } from "../../shared/kept.ts";
import type { PlanRequest, PiStatus } from "../../shared/pi-protocol.ts";
import type { Masking } from "../../shared/secrets.ts";
import type { Reply } from "../sessions/attached-pi.ts";
import { selector } from "./trpc.ts";

/** Data that only the worker looks into. If it is malformed, that one job fails. */
function opaque<Type>(): z.ZodType<Type, Type> {
  return z.custom<Type>(isRecord);
}

const count = z.int().min(0);
const named = z.array(z.looseObject({ name: z.string() }));

export const stackRef = z.object({ selector: z.string(), revision: z.string() });
export const messages = z.array(opaque<HistoryMessage>());
const registrations: z.ZodType<Registrations, Registrations> = z.object({ macros: named, slots: named });
export const reply = opaque<Reply>();
const usage = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  cost: z.number(),
});

export const outcome = z.object({
  requestId: z.string(),
  usage: usage.optional(),
  route: z.string().optional(),
  error: z.string().optional(),
});
export const profileToSave = z.object({
  selector,
  model: z.object({ provider: z.string(), id: z.string() }),
  thinkingLevel: z.enum(THINKING_LEVELS),
  stack: selector.optional(),
  overwrite: z.boolean().optional(),
});
export const fileChanges = z.array(z.object({ oldText: z.string().optional(), newText: z.string() }));

export const status: z.ZodType<PiStatus, PiStatus> = z.object({
  selector: selector.optional(),
  fresh: z.boolean().optional(),
  held: selector.optional(),
  name: z.string().optional(),
  armed: z.boolean(),
  packages: registrations,
});

export const sync = z.object({
  base: count,
  version: count,
  keep: count,
  append: messages,
  redated: z.array(z.tuple([count, z.number()])),
  kept: z.object({ from: count, append: z.array(opaque<KeptMessage>()) }),
  facts: opaque<NonNullable<PlanRequest["sync"]["facts"]>>().optional(),
  masking: opaque<Masking>().nullish(),
});

export const planRequest: z.ZodType<PlanRequest, PlanRequest> = z.object({
  requestId: z.string().max(100),
  sessionName: z.string().optional(),
  kind: z.enum(["first", "follow-up", "retry"]),
  stack: stackRef.optional(),
  status: status.optional(),
  sync,
  place: z.object({
    opening: z.int(),
    lastUser: z.int(),
    end: count,
    files: z.array(z.string()).optional(),
    isSwipe: z.boolean().optional(),
  }),
  variables: opaque<NonNullable<PlanRequest["variables"]>>().optional(),
  turn: z.string().optional(),
});
