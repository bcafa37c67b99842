import { clientName } from '../../../checker/history/client-name.ts';
import type { Operation } from '../../../checker/history/history.ts';

type Process = Operation['process'];

/** Who made a history's calls. A process retires at an unknown outcome, so one client goes through many. */
export interface Clients {
  names: string[];
  /** The name by which a fault targets each of them. */
  owners: string[];
  /** The position in `names` of each process's client. */
  numbers: Map<Process, number>;
  /** The processes that only record what a client notices, such as what a watch delivers. */
  eventProcesses: Set<Process>;
}

/** In a run of `runClients` clients, a process's number shows its client, and whether it only records events. */
export function clientsOf(operations: readonly Operation[], runClients?: number): Clients {
  const [nameOf, ownerOf] = [new Map<Process, string>(), new Map<string, string>()];
  const eventProcesses = new Set<Process>();
  for (const operation of operations) {
    const { process } = operation;
    if (nameOf.has(process)) continue;
    const numbered = runClients !== undefined && typeof process === 'number';
    const owner = numbered ? (operation.client ?? `c${process % runClients}`) : clientName(operation);
    if (numbered && process % (2 * runClients) >= runClients) eventProcesses.add(process);
    const name = eventProcesses.has(process) ? `${owner} events` : owner;
    nameOf.set(process, name);
    ownerOf.set(name, owner);
  }
  const names = [...ownerOf.keys()].sort(new Intl.Collator('en', { numeric: true }).compare);
  const positions = new Map(names.map((name, position) => [name, position]));
  return {
    names,
    owners: names.map((name) => ownerOf.get(name)!),
    numbers: new Map([...nameOf].map(([process, name]) => [process, positions.get(name)!])),
    eventProcesses,
  };
}
