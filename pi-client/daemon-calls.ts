import { errorCode } from "../daemon/client/index.ts";
import { errorText } from "../shared/errors.ts";
import type { PiCall } from "../shared/pi-protocol.ts";
import { ownStack } from "../shared/selector.ts";
import type { DaemonLink } from "./daemon-link.ts";
import type { Host } from "./host.ts";
import type { Output } from "./output.ts";
import { renderForDaemon } from "./packages.ts";
import { switchCost } from "./request/bill.ts";
import type { PayloadCapture } from "./request/capture.ts";
import type { Snapshots } from "./request/snapshots.ts";
import type { Tries } from "./request/tries.ts";
import type { BranchState } from "./state/branch.ts";
import type { Selection } from "./state/selection.ts";

interface Parts {
  host: Host;
  output: Output;
  link: DaemonLink;
  branch: BranchState;
  selection: Selection;
  snapshots: Snapshots;
  capture: PayloadCapture;
  tries: Tries;
}

async function run(
  { host, output, link, branch, selection, snapshots, capture, tries }: Parts,
  { name, input }: PiCall,
): Promise<unknown> {
  switch (name) {
    case "activate": {
      const [before, stack] = [selection.stack, await selection.use(input.selector)];
      const cost = stack?.selector === before?.selector ? "" : switchCost(host);
      const own = ownStack(stack);
      if (cost) output.warn(`The stack is now ${own ? `"${own.id}"` : "off"}.${cost}`);
      // The caller reads the session list next, so the daemon must know of a switch to none by then.
      return stack ? undefined : link.call((api) => selection.refresh(api));
    }
    case "variables": {
      const kept = Object.entries({ ...branch.variables, ...input.set }).filter(([key]) => !input.clear?.includes(key));
      branch.setVariables(Object.fromEntries(kept));
      return branch.variables;
    }
    case "snapshot":
      return snapshots.take(input);
    case "render":
      return renderForDaemon(input);
    case "armPayload":
      return capture.arm(input.armed ? { show: false } : undefined);
    case "try":
      return tries.send(input);
    case "stopTrying":
      return tries.stop(input.version);
  }
}

/** Answers what the daemon asks of this Pi on behalf of the editor, the command line and scripts. */
export async function answerDaemon(parts: Parts, call: PiCall): Promise<void> {
  const reply = await run(parts, call).then(
    (value) => ({ value }),
    (error: unknown) => ({ error: { code: errorCode(error) ?? "INTERNAL_SERVER_ERROR", message: errorText(error) } }),
  );
  parts.link.tell((api) => api.pi.reply.mutate({ id: call.id, ...reply }));
}
