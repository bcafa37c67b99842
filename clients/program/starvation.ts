import { readFileSync } from 'node:fs';

/** For how many milliseconds in all a process has been ready to run and had no processor, if Linux says. */
function waitedMs(pid: number): number | undefined {
  try {
    return Number(readFileSync(`/proc/${pid}/schedstat`, 'latin1').split(' ')[1]) / 1e6;
  } catch {
    return undefined; // It has ended.
  }
}

/**
 * Returns a function that says for how long one of these processes was kept from running since it was last called. A
 * program replies to no probe, so this is how its stalls are measured. It sees only each process's first thread.
 */
export function starvationOf(pids: readonly number[]): () => number {
  const before = pids.map((pid) => waitedMs(pid) ?? 0);
  return () =>
    Math.max(
      ...pids.map((pid, at) => {
        const earlier = before[at];
        return (before[at] = waitedMs(pid) ?? earlier) - earlier;
      }),
    );
}
