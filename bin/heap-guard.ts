// When the heap is full, V8 aborts the process with the code 134 and a native stack trace, and no handler runs. So a
// second thread has this one look at its heap every few milliseconds. It asks through the inspector, which reaches even
// a loop that never yields.
import { closeSync, openSync, writeSync } from 'node:fs';
import { devNull } from 'node:os';
import { getHeapSpaceStatistics, getHeapStatistics } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { exitCode } from './exit-code.ts';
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

// It rests until its question is answered: reading `rss` opens a file, and no thread may do that during `quit`.
const watcher = `
  const { floor, answers } = require('node:worker_threads').workerData;
  const session = new (require('node:inspector').Session)();
  setInterval(() => {
    if (process.memoryUsage.rss() < floor) return;
    const before = Atomics.load(answers, 0);
    session.connectToMainThread();
    session.post('Runtime.evaluate', { expression: 'globalThis[Symbol.for("${hook}")]()' });
    session.disconnect();
    Atomics.wait(answers, 0, before);
  }, 10);`;

// Taken now, because an adapter's code is later forbidden to exit, and it may be that code which fills the heap.
const exit = process.exit.bind(process);

function quit(limitMb: number): void {
  const advice = 'Make the run or the history shorter, or raise the limit with NODE_OPTIONS=--max-old-space-size=MB.';
  writeSync(2, `fencepost: inconclusive: it ran out of memory, with a heap of ${limitMb} MB. ${advice}\n`);
  // Node would add a line about the inspector, through which this was called. The descriptor is taken again at once,
  // because libuv aborts the process if it finds that a file of its own has the number 2.
  closeSync(2);
  openSync(devNull, 'w');
  exit(exitCode(['inconclusive']));
}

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

/** Ends the process as inconclusive, with a sentence, shortly before the heap would overflow. */
export function guardHeap(): void {
  const room = roomForOldObjects();
  const floor = share.collect * room;
  const answers = new Int32Array(new SharedArrayBuffer(4));
  function checkHeap(): void {
    if (oldObjects() >= floor) {
      collectGarbage();
      if (oldObjects() >= share.quit * room) quit(Math.round(room / megabyte));
    }
    Atomics.add(answers, 0, 1);
    Atomics.notify(answers, 0);
  }
  // Most commands never come near the limit, and so do not pay for the thread.
  const timer = setInterval(() => {
    if (oldObjects() < share.watch * room && room > 1024 * megabyte) return;
    clearInterval(timer);
    Object.assign(globalThis, { [Symbol.for(hook)]: checkHeap });
    new Worker(watcher, { eval: true, execArgv: [], workerData: { floor, answers } }).unref();
  }, 20).unref();
}
