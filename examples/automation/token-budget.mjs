// Fails when a stack's prompt is over a budget of estimated tokens, or does not load. Made for CI.
//
//   node token-budget.mjs 2000
//
// It counts the stacks' own items. With no Pi running, Pi's sections and tools are only short samples.
import { connect } from "pi-forge/client";

const budget = Number(process.argv[2]);
if (!(budget > 0)) {
  console.error("Usage: node token-budget.mjs TOKENS");
  process.exit(2);
}

const forge = await connect();
for (const { id, selector } of await forge.stacks.list.query()) {
  try {
    const { tokens } = await forge.preview.query({ id: selector });
    const items = tokens.uses.filter(({ kind }) => kind === "item").sort((a, b) => b.tokens - a.tokens);
    const total = items.reduce((sum, item) => sum + item.tokens, 0);
    if (total > budget) throw new Error(`${total} tokens is over ${budget}. The largest item is "${items[0].id}".`);
    console.log(`${id}: ${total} of ${budget} tokens`);
  } catch (error) {
    console.error(`${id}: ${error.message}`);
    process.exitCode = 1;
  }
}
forge.close();
