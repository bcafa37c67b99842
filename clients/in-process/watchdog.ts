// A loop that never yields blocks this thread, timers, signals and all. Only another thread can notice that, and only
// the inspector can make the blocked thread run something else.
import { closeSync, openSync, writeSync } from 'node:fs';
import { devNull } from 'node:os';
import { isMainThread, Worker } from 'node:worker_threads';

/** When a watchdog acts: every `everyMs`, while both of the other conditions hold. */
export interface WatchdogTrigger {
  everyMs: number;
  /** This thread has not yielded for so long. */
  blockedMs?: number;
  /** The process takes up so much memory. */
  residentBytes?: number;
}

// It counts its own ticks and not the time, so that a suspended process does not look blocked. It rests until its check
// is over: reading `rss` opens a file, and no thread may do that during `quitInconclusive`.
const watcher = `
  const { everyMs, blockedMs = 0, residentBytes = 0, silentTicks, checks, hook } = require('node:worker_threads').workerData;
  const session = new (require('node:inspector').Session)();
  setInterval(() => {
    if (Atomics.add(silentTicks, 0, 1) * everyMs < blockedMs || process.memoryUsage.rss() < residentBytes) return;
    const before = Atomics.load(checks, 0);
    session.connectToMainThread();
    session.post('Runtime.evaluate', { expression: 'globalThis[Symbol.for("' + hook + '")]()' });
    session.disconnect();
    Atomics.wait(checks, 0, before);
  }, everyMs);`;

const sharedCounter = (): Int32Array => new Int32Array(new SharedArrayBuffer(4));

let watchdogs = 0;

/** Calls `check` from within whatever this thread is doing, until the function that it returns is called. */
export function startWatchdog(trigger: WatchdogTrigger, check: () => void): () => void {
  if (!isMainThread) return () => {};
  const [silentTicks, checks, hook] = [sharedCounter(), sharedCounter(), `fencepost.watchdog.${watchdogs++}`];
  Reflect.set(globalThis, Symbol.for(hook), () => {
    check();
    Atomics.add(checks, 0, 1);
    Atomics.notify(checks, 0);
  });
  const ticker = setInterval(() => Atomics.store(silentTicks, 0, 0), trigger.everyMs).unref();
  const workerData = { ...trigger, silentTicks, checks, hook };
  const worker = new Worker(watcher, { eval: true, execArgv: [], workerData });
  worker.unref();
  return () => {
    clearInterval(ticker);
    Reflect.deleteProperty(globalThis, Symbol.for(hook));
    void worker.terminate();
  };
}

// Taken now, because an adapter's code is later forbidden to exit, and a check may run in the middle of that code.
const exit = process.exit.bind(process);

/** Ends the process from a watchdog's check, where nothing can be judged or saved. */
export function quitInconclusive(message: string): void {
  writeSync(2, `fencepost: ${message}\n`);
  // Node would add a line about the inspector, through which this was called. The descriptor is taken again at once,
  // because libuv aborts the process if it finds that a file of its own has the number 2.
  closeSync(2);
  openSync(devNull, 'w');
  exit(3);
}
