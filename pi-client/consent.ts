import type { Session } from "./session.ts";

/** Asks whether the project's modules may run. The daemon remembers the answer, outside the project. */
export async function askConsent({ host: { ctx }, link, selection }: Session): Promise<void> {
  if (!ctx.hasUI) return;
  const granted = await ctx.ui.confirm(
    "Run this project's pi-forge modules?",
    "The code in .pi/forge/extensions would run with your rights. Agree only if you trust its authors.",
  );
  await link.call((api) => api.modules.trust.mutate({ granted }));
  selection.asksConsent = false;
}
