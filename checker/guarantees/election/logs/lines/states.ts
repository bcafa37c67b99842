// Most programs log a change of state. Others, such as Patroni, say every few seconds whether they lead.
import { slot } from '../../../../slot.ts';
import { nodeAndKey, type LogEntry } from '../terms.ts';
import { longestLeaseMs } from '../work.ts';

/** Whether some node has four lines of this kind in a row, at a steady pace. Restarts repeat a line too, but not so evenly. */
function repeatsSteadily(entries: readonly LogEntry[], kind: LogEntry['kind']): boolean {
  const series = new Map<string, number[]>();
  /** For each key, the node that won last. Wins in turn are restarts. */
  const winners = new Map<string | null, string>();
  return entries.some((entry) => {
    const times = slot(series, nodeAndKey(entry), () => []);
    if (entry.kind !== kind || (kind === 'start' && winners.get(entry.key) !== entry.owner)) times.length = 0;
    if (entry.kind === 'start') winners.set(entry.key, entry.owner);
    if (entry.kind !== kind || times.push(entry.time) < 4) return false;
    const gaps = [-3, -2, -1].map((at) => times.at(at)! - times.at(at - 1)!);
    return Math.max(...gaps) < Math.min(1.2 * Math.min(...gaps), longestLeaseMs * 1000);
  });
}

/** A win that is repeated is a renewal. A loss that is repeated ends a term only if there is one. */
export function withStates(entries: LogEntry[]): LogEntry[] {
  entries.sort((a, b) => a.time - b.time);
  const renews = entries.some(({ kind }) => kind === 'end') && repeatsSteadily(entries, 'start');
  const standsBy = renews || repeatsSteadily(entries, 'end');
  return entries.map((entry) => {
    if (entry.kind === 'start' && renews) return { ...entry, kind: 'renew' };
    return entry.kind === 'end' && standsBy ? { ...entry, kind: 'exit' } : entry;
  });
}
