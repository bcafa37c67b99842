/** Like `Promise.all`, but it fails only once every step has ended, so that none runs on into what comes next. */
export async function allDone<Result>(steps: Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}
