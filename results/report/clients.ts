import type { Operation } from '../../checker/history/history.ts';

type Process = Operation['process'];

/** The lanes of the timeline. A process retires at an unknown outcome, so one client goes through many. */
export interface Clients {
  names: string[];
  laneOf: Map<Process, number>;
}

/** In our own runs a process's number tells its client, and whether it only observes. */
export function clientsOfRun(operations: readonly Operation[], clients: number): Clients {
  const processes = [...new Set(operations.map(({ process }) => process))];
  if (!processes.every((process) => typeof process === 'number')) return clientsOfFile(operations);
  const slot = (process: number): number => process % (2 * clients);
  const slots = [...new Set(processes.map(slot))].sort((a, b) => (a % clients) - (b % clients) || a - b);
  return {
    names: slots.map((n) => (n < clients ? `client ${n}` : `observer ${n - clients}`)),
    laneOf: new Map(processes.map((process) => [process, slots.indexOf(slot(process))])),
  };
}

const mostProcessesApart = 24;

/** A file does not say which processes were one client. Where there are many, each takes a lane that another has left. */
export function clientsOfFile(operations: readonly Operation[]): Clients {
  const lifetimes = new Map<Process, { from: number; to: number }>();
  for (const { process, call, return: end = call } of operations) {
    const lifetime = lifetimes.get(process);
    if (lifetime) lifetime.to = end;
    else lifetimes.set(process, { from: call, to: end });
  }
  const lanes: { first: Process; shared: boolean; until: number }[] = [];
  const taken = [...lifetimes].map(([process, { from, to }]) => {
    const left = lifetimes.size > mostProcessesApart ? lanes.find(({ until }) => until < from) : undefined;
    if (!left) lanes.push({ first: process, shared: false, until: to });
    return { process, lane: left ? Object.assign(left, { shared: true, until: to }) : lanes.at(-1)! };
  });
  const collator = new Intl.Collator('en', { numeric: true });
  lanes.sort((a, b) => collator.compare(String(a.first), String(b.first)));
  const positions = new Map(lanes.map((lane, position) => [lane, position]));
  return {
    names: lanes.map(({ first, shared }) => `process ${first}${shared ? ', …' : ''}`),
    laneOf: new Map(taken.map(({ process, lane }) => [process, positions.get(lane)!])),
  };
}
