/**
 * A computation that may have to wait for a user's async renderer. It is a generator and no async function because
 * `ctx.expandArg()` must run the same evaluator synchronously.
 */
export type Work<Result> = Generator<Promise<unknown>, Result, unknown>;

export function* waitFor<Result>(value: Result | Promise<Result>): Work<Result> {
  return value instanceof Promise ? ((yield value) as Result) : value;
}

export async function finish<Result>(work: Work<Result>): Promise<Result> {
  let step = work.next();
  while (!step.done) {
    step = await step.value.then(
      (value) => work.next(value),
      (error: unknown) => work.throw(error),
    );
  }
  return step.value;
}

export function finishNow<Result>(work: Work<Result>): Result {
  let step = work.next();
  while (!step.done) {
    step.value.catch(() => undefined);
    step = work.throw(new Error("it is async, so it cannot be an argument of another module's macro"));
  }
  return step.value;
}
