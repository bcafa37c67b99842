import { cpus } from 'node:os';
import { performance } from 'node:perf_hooks';

/** What a run's clients may take: at most this much, and at most this share of what was available. */
const mostBytes = 5 * 2 ** 30;
const mostShare = 0.6;
/** Every link and every call goes through this process, so it must keep time in hand. */
const busiest = { runner: 0.6, machine: 0.85 };

/** The time that the machine's processors have worked for others than those who give way, and that they have had. */
const processorTimes = () =>
  cpus().reduce(
    (sum, { times: { user, nice, sys, irq, idle } }) => ({
      busy: sum.busy + user + sys + irq,
      all: sum.all + user + nice + sys + irq + idle,
    }),
    { busy: 0, all: 0 },
  );

/**
 * Watches whether this process is short of time, and whether there is memory for one more group of clients. Clients that
 * `restartOften` need processors in hand too.
 */
export function watchRoom(restartOften = false): { isBusy(this: void): boolean; hasRoom(groups: number): boolean } {
  const availableAtFirst = process.availableMemory();
  let measured = { at: performance.now(), total: performance.eventLoopUtilization(), isBusy: false };
  let processors = processorTimes();
  function isBusy(): boolean {
    if (performance.now() - measured.at > 200) {
      const before = processors;
      processors = restartOften ? processorTimes() : before;
      const ofMachine = (processors.busy - before.busy) / (processors.all - before.all) || 0;
      const ofRunner = performance.eventLoopUtilization(measured.total).utilization;
      const isShort = ofRunner >= busiest.runner || ofMachine >= busiest.machine;
      measured = { at: performance.now(), total: performance.eventLoopUtilization(), isBusy: isShort };
    }
    return measured.isBusy;
  }
  function hasRoom(groups: number): boolean {
    const taken = availableAtFirst - process.availableMemory();
    return taken * (1 + 1 / groups) < Math.min(mostBytes, mostShare * availableAtFirst);
  }
  return { isBusy, hasRoom };
}
