import { availableParallelism, freemem, loadavg, totalmem, uptime } from "node:os";
import type { ModuleApi } from "pi-forge";

function gigabytes(bytes: number): string {
  return `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

export default function register(api: ModuleApi): void {
  api.registerMacro({
    name: "cpuLoad",
    description: "The last minute's load as a share of all cores. Windows always reports 0%.",
    render: () => `${Math.round((100 * (loadavg()[0] ?? 0)) / availableParallelism())}%`,
  });

  api.registerSlot({
    name: "machine-status",
    description: "This machine's cores, free memory and uptime.",
    options: {
      heading: { type: "string", default: "Machine status", description: "The first line." },
      includeUptime: { type: "boolean", default: false, description: "Add the hours since the last boot." },
    },
    render: ({ options, helpers }) =>
      [
        `${String(options.heading)}:`,
        helpers.plainBullet("Cores", String(availableParallelism())),
        helpers.plainBullet("Free memory", `${gigabytes(freemem())} of ${gigabytes(totalmem())}`),
        ...(options.includeUptime ? [helpers.plainBullet("Uptime", `${Math.floor(uptime() / 3600)} h`)] : []),
      ].join("\n"),
  });
}
