import { cpus } from 'node:os';
import { performance } from 'node:perf_hooks';

/** What a run's clients may take: at most this much, and at most this share of what was available. */
const mostBytes = 5 * 2 ** 30;
const mostShare = 0.6;
/** Every link and every call goes through this process, so it must keep time in hand. */
const busiest = 0.6;

/** The time that the machine's processors have worked, and have had. */
const processorTimes = () =>
  cpus().reduce(
    (sum, { times: { user, nice, sys, irq, idle } }) => ({
      busy: sum.busy + user + nice + sys + irq,
      all: sum.all + user + nice + sys + irq + idle,
    }),
    { busy: 0, all: 0 },
  );

/**
 * Returns a function that says whether the machine could carry one more group of clients than it is given. Clients that
 * `restartOften` need processors in hand too.
 */
export function watchRoom(restartOften = false): (groups: number) => boolean {
  const availableAtFirst = process.availableMemory();
  let measured = { at: performance.now(), total: performance.eventLoopUtilization(), share: 0 };
  let processors = processorTimes();
  return (groups) => {
    if (performance.now() - measured.at > 500) {
      const before = processors;
      processors = restartOften ? processorTimes() : before;
      const ofMachine = (processors.busy - before.busy) / (processors.all - before.all) || 0;
      const share = Math.max(performance.eventLoopUtilization(measured.total).utilization, ofMachine);
      measured = { at: performance.now(), total: performance.eventLoopUtilization(), share };
    }
    const taken = availableAtFirst - process.availableMemory();
    return measured.share < busiest && taken * (1 + 1 / groups) < Math.min(mostBytes, mostShare * availableAtFirst);
  };
}
