import type { Section } from '../../content.ts';
import type { Operations } from '../chunks.ts';

/** What the charts show of a history, or of one of its keys. */
export interface Narrowed {
  section: Section;
  /** The clients that get a lane, by their numbers. */
  clients: number[];
  /** The position of the episode whose key it is. */
  episode?: number;
}

/** One key has only the clients that used it, and the faults of those and of the servers. An episode also has its own time. */
export function narrowedTo(key: number | undefined, section: Section, operations: Operations): Narrowed {
  if (key === undefined) return { section, clients: [...operations.clients.keys()] };
  const [clients, used] = [new Set<number>(), { from: Infinity, to: -Infinity }];
  for (let row = 0; row < operations.rows; row++) {
    if (operations.key[row] !== key) continue;
    clients.add(operations.client[row]);
    used.from = Math.min(used.from, operations.start[row]);
    used.to = Math.max(used.to, operations.end[row], used.from + 1);
  }
  const episode = section.episodes?.all.findIndex((one) => one.key === operations.keys[key]) ?? -1;
  const whole = episode >= 0 && clients.size > 0 ? used : section.whole;
  const owners = new Set([...clients].map((client) => operations.owners[client]));
  const faults = section.faults.filter(
    ({ from, to, clients: struck }) =>
      from <= whole.to && to >= whole.from && (struck.length === 0 || struck.some((owner) => owners.has(owner))),
  );
  return {
    section: { ...section, whole, faults },
    clients: [...clients].sort((a, b) => a - b),
    episode: episode >= 0 ? episode : undefined,
  };
}
