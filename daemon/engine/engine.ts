import { Worker } from "node:worker_threads";
import type { BirpcReturn } from "birpc";
import { withDeadline } from "../../shared/deadline.ts";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { log } from "../lifecycle/log.ts";
import type { Paths } from "../lifecycle/paths.ts";
import { openChannel } from "../worker/channel.ts";
import type { Host, Jobs } from "../worker/jobs.ts";
import { BEAT_MS, ModuleClock } from "../worker/modules/clock.ts";
import type { WorkerSetup } from "../worker/main.ts";

const CLEAN_UP_MS = 1000;
const HEAP_LIMITS = { maxOldGenerationSizeMb: 2048, maxYoungGenerationSizeMb: 8 };

type RemoteJobs = BirpcReturn<Jobs, Host>;

/** The worker was replaced on purpose, so its jobs may simply run again. */
class Replaced extends Error {}

/** Keeps a worker running. One that a module blocks or kills is replaced by one without that module. */
export class Engine {
  private running?: { jobs: RemoteJobs; end(error: Error): void };
  private readonly barred = new Map<string, string>();

  constructor(
    private readonly workerFile: string,
    private readonly paths: Paths,
    private readonly host: Omit<Host, "moduleNumbered"> & { beforeModule?(): void },
  ) {}

  async run<Result>(job: (jobs: RemoteJobs) => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        return await job(this.start());
      } catch (error) {
        if (!(error instanceof Replaced)) throw error;
      }
    }
  }

  start(): RemoteJobs {
    return (this.running ??= this.spawn()).jobs;
  }

  /** Drops what the worker holds for a Pi that has left. */
  forget(clientId: string): void {
    void this.running?.jobs.forget.asEvent(clientId);
  }

  /** A fresh worker is the only way to forget every file that the old modules imported. */
  async reload(): Promise<void> {
    this.barred.clear();
    await this.stop();
    this.start();
  }

  async stop(): Promise<void> {
    const { running } = this;
    if (!running) return;
    this.running = undefined;
    await withDeadline(running.jobs.cleanUp(), CLEAN_UP_MS, "A module's clean-up took too long").catch(
      (error: unknown) => log(errorText(error)),
    );
    running.end(new Replaced());
  }

  private spawn(): NonNullable<Engine["running"]> {
    const clock = new ModuleClock();
    const files = new Map<number, string>();
    const workerData: WorkerSetup = { paths: this.paths, clockMemory: clock.memory, barred: this.barred };
    const worker = new Worker(this.workerFile, { workerData, resourceLimits: HEAP_LIMITS });
    const jobs = openChannel<Jobs, Host>(worker, {
      ...this.host,
      moduleNumbered: (number, file) => {
        files.set(number, file);
        this.host.beforeModule?.();
      },
    });

    const end = (error: Error): void => {
      clearInterval(watchdog);
      if (this.running?.jobs === jobs) this.running = undefined;
      worker.removeAllListeners("exit");
      void worker.terminate();
      void jobs.$rejectPendingCalls(({ reject }) => reject(error));
    };
    const endFor = (module: number, reason: string): void => {
      const file = files.get(module);
      log(`The engine was stopped${file ? ` because of ${file}` : ""}: ${reason}`);
      if (file) this.barred.set(file, reason);
      end(file ? new Replaced() : new ForgeError("INTERNAL_SERVER_ERROR", `The compiler stopped: ${reason}`));
    };
    const watchdog = setInterval(() => {
      const overrun = clock.overrun();
      if (overrun) endFor(overrun.module, `it ran for longer than the limit of ${overrun.limitMs / 1000} s`);
    }, BEAT_MS);
    worker.on("error", (error) => endFor(clock.suspect(), errorText(error)));
    worker.on("exit", (code) => endFor(clock.suspect(), `it ended the thread with code ${code}`));
    return { jobs, end };
  }
}
