import { writeFileSync } from "node:fs";
import * as z from "zod";
import type { SlotOption } from "../shared/module-api.ts";
import { SLOT_OPTIONS } from "../shared/slot-options.ts";
import { stackSchema } from "../shared/stack-schema.ts";

function optionSchema({ type, description, values, min, integer, default: initial }: SlotOption): object {
  const shape = {
    boolean: { type },
    string: { type },
    number: { type: integer ? "integer" : type, minimum: min },
    enum: { enum: values },
    stringArray: { type: "array", items: { type: "string", examples: values } },
  }[type];
  return { ...shape, description, default: initial };
}

const optionsBySlot = Object.entries(SLOT_OPTIONS).map(([slot, options]) => {
  const properties = Object.entries<SlotOption>(options).map(([name, option]) => [name, optionSchema(option)] as const);
  return {
    if: { properties: { slot: { const: slot } }, required: ["slot"] },
    then: { properties: { options: { type: "object", properties: Object.fromEntries(properties) } } },
  };
});

const schema = z.toJSONSchema(stackSchema, {
  io: "input",
  target: "draft-7",
  override: ({ zodSchema, jsonSchema }) => {
    const item = stackSchema.shape.items.element;
    if (zodSchema === item) jsonSchema.allOf = optionsBySlot as never;
    if (zodSchema === item.shape.slot) jsonSchema.examples = Object.keys(SLOT_OPTIONS);
  },
});
/** What an item or a rule needs of its own only if it inherits nothing. */
function liftRequired(list: z.core.JSONSchema._JSONSchema | undefined): object {
  const entry = (list as z.core.JSONSchema.ArraySchema).items as z.core.JSONSchema.ObjectSchema;
  const { required } = entry;
  entry.required = ["id"];
  return { items: { required } };
}

const { items, regex } = schema.properties ?? {};
const rules = liftRequired((regex as z.core.JSONSchema.ObjectSchema).properties?.rules);
schema.required = ["id"];
schema.if = { required: ["extends"] };
schema.else = { properties: { items: liftRequired(items), regex: { properties: { rules } } } } as never;
const described = { title: "pi-forge prompt stack", allowComments: true, allowTrailingCommas: true, ...schema };
writeFileSync("dist/stack.schema.json", JSON.stringify(described, null, 2));
