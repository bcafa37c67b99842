// When the heap is full, V8 aborts the process with the code 134 and a native stack trace, and no handler runs. So a
// second thread has this one look at its heap every few milliseconds. It asks through the inspector, which reaches even
// a loop that never yields.
import { getHeapSpaceStatistics, getHeapStatistics } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { collectGarbage } from './garbage.ts';

const megabyte = 2 ** 20;
/** The most of V8's limit that any Node sets aside for new objects. That part is of no use to what stays alive. */
const youngGeneration = 192 * megabyte;
/**
 * Shares of the room for old objects: where the second thread starts, where a collection is forced, and where we give
 * up. V8 itself may give up from 0.8.
 */
const share = { watch: 0.1, collect: 0.77, quit: 0.68 };
const hook = 'fencepost.checkHeap';

const watcher = `
  const session = new (require('node:inspector').Session)();
  setInterval(() => {
    if (process.memoryUsage.rss() < require('node:worker_threads').workerData) return;
    session.connectToMainThread();
    session.post('Runtime.evaluate', { expression: 'globalThis[Symbol.for("${hook}")]()' });
    session.disconnect();
  }, 10);`;

const oldObjects = (): number =>
  getHeapSpaceStatistics().reduce(
    (sum, space) => sum + (space.space_name === 'new_space' ? 0 : space.space_used_size),
    0,
  );

function roomForOldObjects(): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const chosenMb = Number([...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1]);
  const limit = getHeapStatistics().heap_size_limit;
  return chosenMb * megabyte || Math.max(limit - youngGeneration, limit / 2);
}

/** Calls `full`, which must end the process, shortly before the heap would overflow. */
export function guardHeap(full: (limitMb: number) => void): void {
  const room = roomForOldObjects();
  function checkHeap(): void {
    if (oldObjects() < share.collect * room) return;
    collectGarbage();
    if (oldObjects() >= share.quit * room) full(Math.round(room / megabyte));
  }
  // Most commands never come near the limit, and so do not pay for the thread.
  const timer = setInterval(() => {
    if (oldObjects() < share.watch * room && room > 1024 * megabyte) return;
    clearInterval(timer);
    Object.assign(globalThis, { [Symbol.for(hook)]: checkHeap });
    new Worker(watcher, { eval: true, execArgv: [], workerData: share.collect * room }).unref();
  }, 20).unref();
}
