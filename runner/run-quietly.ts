import type { Batch } from '../results/store/run-record.ts';
import { addSecretsIn, maskError } from '../secrets/mask.ts';
import { execute, type Observer } from './run/execute.ts';
import { load } from './spec/load.ts';
import type { RunOptions } from './spec/request.ts';
import { resolve } from './spec/resolve/resolve.ts';

/** Runs for a program, as `run()` and the vitest helper do. */
export async function runQuietly(options: RunOptions, finished: Observer['finished'] = () => {}): Promise<Batch> {
  const { signal: interrupted = new AbortController().signal, ...request } = options;
  const observer = { progress() {}, note() {}, finished, interrupted };
  addSecretsIn(request);
  try {
    return await execute(await load(await resolve(request, observer), request, observer), observer);
  } catch (error) {
    throw maskError(error);
  }
}
