import * as z from "zod";

const list = z.array(z.string().min(1));
const source = z.union([z.boolean(), list], { error: "must be true, false or a list of texts." });

export const secretsSchema = z.looseObject({
  files: source
    .optional()
    .describe("Masks values in the project's .env files. A list adds files, or with ! leaves them out. On by default."),
  env: source.optional().describe("Masks values in Pi's environment. A list adds variable names. On by default."),
  detect: z.boolean().optional().describe("Masks credentials that are known by their shape. On by default."),
  patterns: list.optional().describe("Regular expressions for more secrets. A named group marks the secret part."),
  allow: list.optional().describe("Names, kinds or values that are not masked. * is a wildcard."),
  restoreIn: list.optional().describe("More tools that get the real values. * is a wildcard."),
});

export type SecretSettings = z.output<typeof secretsSchema>;
