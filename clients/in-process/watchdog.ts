// A loop in an adapter's module blocks the runner too, timers, signals and all. Only another thread can notice that, and
// only the inspector can make the blocked thread run something else.
import { isMainThread, Worker } from 'node:worker_threads';

const tickMs = 250;
const hook = Symbol.for('fencepost.blocked');

/** It counts its own ticks and not the time, so that a suspended process does not look blocked. */
const watcher = `
  const { silentTicks, limit } = require('node:worker_threads').workerData;
  setInterval(() => {
    if (Atomics.add(silentTicks, 0, 1) < limit) return;
    const session = new (require('node:inspector').Session)();
    session.connectToMainThread();
    session.post('Runtime.evaluate', { expression: 'globalThis[Symbol.for("${hook.description}")]()' });
    session.disconnect();
  }, ${tickMs});`;

/** Calls `blocked` from within whatever has held this thread for `limitMs`, until the function that it returns is called. */
export function watchEventLoop(limitMs: number, blocked: () => void): () => void {
  if (!isMainThread) return () => {};
  Object.assign(globalThis, { [hook]: blocked });
  const silentTicks = new Int32Array(new SharedArrayBuffer(4));
  const ticker = setInterval(() => Atomics.store(silentTicks, 0, 0), tickMs).unref();
  const worker = new Worker(watcher, {
    eval: true,
    execArgv: [],
    workerData: { silentTicks, limit: limitMs / tickMs },
  });
  worker.unref();
  return () => {
    clearInterval(ticker);
    void worker.terminate();
  };
}
