import { ForgeError } from "../../shared/errors.ts";
import type { Subcommands } from "./command.ts";

export const PAYLOAD_COMMANDS = {
  next: {
    usage: "[save=PATH]",
    description: "Capture the next provider payload",
    completions: ["save=.pi/forge/payloads/last.json"],
    async run({ link, capture }, given) {
      // A saved payload is always replaced.
      const words = given.filter((word) => word !== "--overwrite");
      const [, savePath] = /^save=(.+)$/.exec(words.join(" ")) ?? [];
      if (words.length && !savePath) throw new ForgeError("BAD_REQUEST", "Use /payload next [save=PATH].");
      const file = savePath && (await link.call((api) => api.pi.checkPayloadPath.query({ path: savePath })));
      await capture.arm({ show: true, savePath });
      return `The next payload will be captured${file ? ` and saved in ${file}` : ""}.`;
    },
  },
  status: {
    description: "Say whether a capture is armed",
    run: ({ capture: { arming } }) =>
      arming
        ? `A capture is armed${arming.savePath ? `, to save in ${arming.savePath}` : ""}.`
        : "No capture is armed.",
  },
  cancel: {
    description: "Disarm the capture",
    async run({ capture }) {
      await capture.arm(undefined);
      return "No capture is armed.";
    },
  },
} satisfies Subcommands;
