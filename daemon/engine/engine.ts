import { Worker } from "node:worker_threads";
import type { BirpcReturn } from "birpc";
import { LRUCache } from "lru-cache";
import { withDeadline } from "../../shared/deadline.ts";
import { errorText, ForgeError } from "../../shared/errors.ts";
import { log } from "../lifecycle/log.ts";
import type { Paths } from "../lifecycle/paths.ts";
import type { ResolvedStack } from "../store/resolve.ts";
import { openChannel } from "../worker/channel.ts";
import type { Host } from "../worker/jobs.ts";
import { BEAT_MS, ModuleClock } from "../worker/modules/clock.ts";
import type { WorkerJobs, WorkerSetup } from "../worker/main.ts";

const CLEAN_UP_MS = 1000;
const HELD_STACKS = 16;
const HEAP_LIMITS = { maxOldGenerationSizeMb: 2048, maxYoungGenerationSizeMb: 8 };

type RemoteJobs = BirpcReturn<WorkerJobs, Host>;

interface Running {
  jobs: RemoteJobs;
  /** The digests of the stacks that the worker holds. */
  held: LRUCache<string, true>;
  end(error: Error): void;
}

/** The worker was replaced on purpose, so its jobs may simply run again. */
class Replaced extends Error {}

/** Keeps a worker running. One that a module blocks or kills is replaced by one without that module. */
export class Engine {
  private running?: Running;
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

  /** For a job that names a stack by its digest. The stack is sent first, unless the worker has it. */
  runOn<Result>(resolved: ResolvedStack | undefined, job: (jobs: RemoteJobs) => Promise<Result>): Promise<Result> {
    return this.run((jobs) => {
      const held = this.running?.held;
      if (resolved && !held?.get(resolved.digest)) {
        held?.set(resolved.digest, true);
        void jobs.holdStack.asEvent(resolved.digest, resolved.stack);
      }
      return job(jobs);
    });
  }

  start(): RemoteJobs {
    return (this.running ??= this.spawn()).jobs;
  }

  /** Tells the worker of a Pi that has left. */
  forget(clientId: string, sessionId: string): void {
    void this.running?.jobs.forget.asEvent(clientId, sessionId);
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
    await withDeadline(() => running.jobs.cleanUp(), CLEAN_UP_MS, "A module's clean-up took too long").catch(
      (error: unknown) => log(errorText(error)),
    );
    running.end(new Replaced());
  }

  private spawn(): Running {
    const clock = new ModuleClock();
    const files = new Map<number, string>();
    const workerData: WorkerSetup = { paths: this.paths, clockMemory: clock.memory, barred: this.barred };
    const worker = new Worker(this.workerFile, { workerData, resourceLimits: HEAP_LIMITS });
    const jobs = openChannel<WorkerJobs, Host>(worker, {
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
    const dispose = (_held: true, digest: string): void => void jobs.dropStack.asEvent(digest);
    return { jobs, held: new LRUCache({ max: HELD_STACKS, dispose }), end };
  }
}
