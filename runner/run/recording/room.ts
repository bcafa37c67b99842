import { performance } from 'node:perf_hooks';

/** What a run's clients may take: at most this much, and at most this share of what was available. */
const mostBytes = 5 * 2 ** 30;
const mostShare = 0.6;
/** Every link and every call goes through this process, so it must keep time in hand. */
const busiest = 0.6;

/** Returns a function that says whether the machine could carry one more group of clients than it is given. */
export function watchRoom(): (groups: number) => boolean {
  const availableAtFirst = process.availableMemory();
  let measured = { at: performance.now(), total: performance.eventLoopUtilization(), share: 0 };
  return (groups) => {
    if (performance.now() - measured.at > 500) {
      const share = performance.eventLoopUtilization(measured.total).utilization;
      measured = { at: performance.now(), total: performance.eventLoopUtilization(), share };
    }
    const taken = availableAtFirst - process.availableMemory();
    return measured.share < busiest && taken * (1 + 1 / groups) < Math.min(mostBytes, mostShare * availableAtFirst);
  };
}
