import * as fc from "fast-check";

/** Made up, and put together here so that no file holds the shape of a credential. */
export const TOKEN = ["ghp", "a1B2c3D4e5F6".repeat(3)].join("_");
export const PASSWORD = `w1nter "Harb0ur" $(touch pwned) é&/'`;
export const API_KEY = "7f3c".repeat(6);
export const URL_PASSWORD = "t1de%40Pool9";

export const ENV_FILE = [
  "NODE_ENV=production",
  `API_KEY=${API_KEY} # the weather service`,
  `export ADMIN_PASSWORD=\`${PASSWORD}\``,
  `DATABASE_URL=postgres://shop:${URL_PASSWORD}@db.example.com/shop`,
  "PORT=3000",
  "",
].join("\r\n");

/** Values with what encoders and shells treat specially. The mark stands in no other text. */
export const secretValue = fc
  .tuple(
    fc.nat(99_999),
    fc.string({ unit: fc.constantFrom(..."aZ7 \"'\\/%&$&<>+=#:@[]*é密😀\n\t"), minLength: 6, maxLength: 24 }),
  )
  .map(([number, rest]) => `Qx${number}${rest}q`);

export function writtenForms(value: string): string[] {
  return [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
}

export function placeholderIn(text: string, name: string): string {
  const [found] = new RegExp(String.raw`\[secret:${name}:[\da-f]{12}\]`).exec(text) ?? [];
  if (!found) throw new Error(`No placeholder for ${name} is in: ${text}`);
  return found;
}
