/** Runs jobs one after another. One that fails does not hold up the next. */
export class Queue {
  private last: Promise<unknown> = Promise.resolve();

  run<Result>(job: () => Promise<Result>): Promise<Result> {
    const result = this.last.then(job);
    this.last = result.catch(() => undefined);
    return result;
  }

  /** Resolves once the jobs that are there now have ended. */
  async idle(): Promise<void> {
    await this.last;
  }
}
