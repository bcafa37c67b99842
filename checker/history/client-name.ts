import type { Operation } from './history.ts';

/** Who made a call, as a story names them: `c3` in Fencepost's own runs, and `process 3` in a history without names. */
export function clientName({ client, process }: Pick<Operation, 'client' | 'process'>): string {
  return client ?? (typeof process === 'number' ? `process ${process}` : process);
}
