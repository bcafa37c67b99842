import { clientName } from '../../../checker/history/client-name.ts';
import type { Operation } from '../../../checker/history/history.ts';

type Process = Operation['process'];

/** The lanes of the timeline. A process retires at an unknown outcome, so one client goes through many. */
export interface Clients {
  names: string[];
  processes: Map<Process, { name: string; lane: number }>;
  /** The client that each lane belongs to, as a fault names its targets. */
  owners: string[];
  /** The processes that only record what a client notices, such as what a watch delivers. */
  eventProcesses: Set<Process>;
}

/** In our own runs a process's number shows its client, and whether it only records events. */
export function clientsOfRun(operations: readonly Operation[], clients: number): Clients {
  const processes = [...new Set(operations.map(({ process }) => process))];
  if (!processes.every((process) => typeof process === 'number')) return clientsOfFile(operations);
  const slot = (process: number): number => process % (2 * clients);
  const slots = [...new Set(processes.map(slot))].sort((a, b) => (a % clients) - (b % clients) || a - b);
  const nameOf = (n: number): string => (n < clients ? `c${n}` : `c${n - clients} events`);
  return {
    names: slots.map(nameOf),
    owners: slots.map((n) => `c${n % clients}`),
    eventProcesses: new Set(processes.filter((process) => slot(process) >= clients)),
    processes: new Map(processes.map((one) => [one, { name: nameOf(slot(one)), lane: slots.indexOf(slot(one)) }])),
  };
}

const mostProcessesApart = 24;

/**
 * A lane for each client that the file names, or else for each process. Where those are many, each takes a lane that
 * another has left.
 */
export function clientsOfFile(operations: readonly Operation[]): Clients {
  const nameOf = new Map<Process, string>();
  const lifetimes = new Map<string, { from: number; to: number }>();
  for (const operation of operations) {
    const { process, call, return: end = call } = operation;
    const name = nameOf.get(process) ?? clientName(operation);
    nameOf.set(process, name);
    const lifetime = lifetimes.get(name);
    if (lifetime) lifetime.to = Math.max(lifetime.to, end);
    else lifetimes.set(name, { from: call, to: end });
  }
  const lanes: { first: string; shared: boolean; until: number }[] = [];
  const taken = [...lifetimes].map(([name, { from, to }]) => {
    const left = lifetimes.size > mostProcessesApart ? lanes.find(({ until }) => until < from) : undefined;
    if (!left) lanes.push({ first: name, shared: false, until: to });
    return [name, left ? Object.assign(left, { shared: true, until: to }) : lanes.at(-1)!] as const;
  });
  const collator = new Intl.Collator('en', { numeric: true });
  lanes.sort((a, b) => collator.compare(a.first, b.first));
  const positions = new Map(lanes.map((lane, position) => [lane, position]));
  const laneOfName = new Map(taken);
  return {
    names: lanes.map(({ first, shared }) => `${first}${shared ? ', …' : ''}`),
    owners: lanes.map(({ first }) => first),
    eventProcesses: new Set(),
    processes: new Map([...nameOf].map(([one, name]) => [one, { name, lane: positions.get(laneOfName.get(name)!)! }])),
  };
}
