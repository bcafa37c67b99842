import type { LogEntry } from '../terms.ts';
import { longestLeaseMs } from '../work.ts';

/**
 * Whether the program says again and again that it leads, as Patroni does. It does if wins follow the same node's
 * win within a lease, with no loss between, although it logs its losses.
 */
function repeatsItsState(entries: readonly LogEntry[]): boolean {
  const previous = new Map<string | null, LogEntry>();
  let repeats = 0;
  for (const entry of entries) {
    const { key, owner, kind, time } = entry;
    const win = previous.get(key);
    if (kind === 'start') {
      if (win?.owner === owner && time > win.time && time - win.time <= longestLeaseMs * 1000) repeats++;
      previous.set(key, entry);
    } else if (win?.owner === owner) previous.delete(key);
  }
  return repeats >= 3 && entries.some(({ kind }) => kind === 'end');
}

const asStates: Partial<Record<LogEntry['kind'], LogEntry['kind']>> = { start: 'renew', end: 'exit' };

/** If the lines are states and not changes, each win is a renewal, and a loss ends only a term that there is. */
export function withStates(entries: LogEntry[]): LogEntry[] {
  if (!repeatsItsState(entries.sort((a, b) => a.time - b.time))) return entries;
  return entries.map((entry) => ({ ...entry, kind: asStates[entry.kind] ?? entry.kind }));
}
