// When the heap is full, V8 aborts the process with the code 134 and a native stack trace, and no handler runs. So a
// watchdog has this thread look at its heap every few milliseconds.
import { getHeapSpaceStatistics, getHeapStatistics } from 'node:v8';
import { quitInconclusive, startWatchdog } from '../clients/in-process/watchdog.ts';
import { collectGarbage } from './garbage.ts';

const megabyte = 2 ** 20;
/** The most of V8's limit that any Node sets aside for new objects. That part is of no use to what stays alive. */
const youngGeneration = 192 * megabyte;
/**
 * Shares of the room for old objects: where the watchdog starts, where a collection is forced, and where we give
 * up. V8 itself may give up from 0.8.
 */
const share = { watch: 0.1, collect: 0.77, quit: 0.68 };

const advice = 'Make the run or the history shorter, or raise the limit with NODE_OPTIONS=--max-old-space-size=MB.';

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
  function checkHeap(): void {
    if (oldObjects() < floor) return;
    collectGarbage();
    if (oldObjects() < share.quit * room) return;
    quitInconclusive(`inconclusive: it ran out of memory, with a heap of ${Math.round(room / megabyte)} MB. ${advice}`);
  }
  // Most commands never come near the limit, and so do not pay for the thread. A small heap may fill before any timer runs.
  function watchOnceNeeded(): void {
    if (oldObjects() < share.watch * room && room > 1024 * megabyte) setTimeout(watchOnceNeeded, 20).unref();
    else startWatchdog({ everyMs: 10, residentBytes: floor }, checkHeap);
  }
  watchOnceNeeded();
}
