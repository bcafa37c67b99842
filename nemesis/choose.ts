import type { Ability, Fault } from './fault.ts';
import { allFaults, faultNamed, faultsIn, partsOf } from './faults.ts';
import { anyOf } from './lists.ts';
import { clientNames, isClient, type PlannedFault, singly } from './schedule.ts';

/** What decides which faults a run can have. */
export interface FaultFacts {
  /** The names of the nodes that Fencepost starts. */
  nodes: readonly string[];
  clients: number;
  /** What the run lacks, each with the reason. */
  lacks: Partial<Record<Ability, string>>;
  /** Which of `claimable` the store claims to survive. By default, those for which that is assumed. */
  survives?: readonly string[];
  /** The faults that cannot be injected into the store, each with the reason. */
  cannotApply?: Readonly<Record<string, string>>;
  /** A fault that the workload adds to any that the user names. */
  needs?: string;
}

/** For each fault that can strike both nodes and clients, the side that it leaves alone in a run. */
export type Unaffected = Readonly<Record<string, 'nodes' | 'clients'>>;

/** A fault of a run, or `a+b`. A part lacks its `nodes` or its `clients` if it leaves those alone. */
export interface ChosenFault {
  name: string;
  parts: readonly Fault[];
}

export const chosenFaults = (names: readonly string[], unaffected: Unaffected): ChosenFault[] =>
  names.map((name) => ({
    name,
    parts: faultsIn(name).map((part) =>
      unaffected[part.name] ? { ...part, [unaffected[part.name]]: undefined } : part,
    ),
  }));

/** In `--nemesis`, this after a fault's name leaves the nodes alone. */
const clientsOnly = ':clients';

/** What `--nemesis` must say for a run to get just these faults again. */
export const askedFor = (names: readonly string[], unaffected: Unaffected): string[] =>
  names.map((name) => (unaffected[name] === 'nodes' ? name + clientsOnly : name));

/** The faults that a store may claim to survive. Every store must survive the others. */
export const claimable = allFaults.filter(({ nodes }) => nodes).map(({ name }) => name);

function whyNotNodes({ nodes }: Fault, { lacks, nodes: names }: FaultFacts): string | undefined {
  if (nodes?.count === 'some' && names.length === 1) return 'one node has no network to cut, so use --nodes 3';
  return nodes && (lacks.servers ?? (nodes.needs && lacks[nodes.needs]));
}

const whyNotClients = ({ clients }: Fault, { lacks }: FaultFacts): string | undefined =>
  clients && lacks[clients.needs];

function whyNotOne(fault: Fault, facts: FaultFacts): string | undefined {
  const [ofClients, ofNodes] = [whyNotClients(fault, facts), whyNotNodes(fault, facts)];
  const ofBoth = ofClients && ofNodes && `it can strike neither clients (${ofClients}) nor nodes (${ofNodes})`;
  return facts.cannotApply?.[fault.name] ?? (fault.clients && fault.nodes ? ofBoth : (ofClients ?? ofNodes));
}

/** Faults that overlap cannot stop the same process, or change the same clock, so there must be targets for all. */
function whyNotTogether(parts: readonly Fault[], facts: FaultFacts): string | undefined {
  const ofNodes = parts.filter(({ occupies, clients }) => occupies && !clients);
  const ofAll = ofNodes.find(({ nodes }) => nodes?.count === 'all');
  if (ofAll && ofNodes.length > 1) return `${ofAll.name} leaves no server running for another fault to stop`;
  if (ofNodes.length > facts.nodes.length) return 'each of these faults needs a node of its own, so use more --nodes';
  const contested = ['process', 'clock'].find(
    (it) => parts.filter(({ occupies, clients }) => occupies === it && clients).length > Math.min(2, facts.clients),
  );
  return contested && `each of these faults needs the ${contested} of half of the clients`;
}

/** Why a name is neither a fault's nor `a+b`, if it is neither. */
export function whyUnknown(name: string): string | undefined {
  const known = allFaults.map((fault) => fault.name);
  if (partsOf(name).length > known.length) return `a+b joins more than ${known.length} faults, which is the limit`;
  const unknown = partsOf(name).find((part) => !known.includes(part));
  if (unknown === '' && name.includes('+'))
    return `"${name}" lacks a fault beside its +; write it like kill+client-cut`;
  if (unknown === 'all') return '"all" cannot be part of a+b or of a scenario; name the faults';
  return unknown === undefined ? undefined : `there is no fault "${unknown}"; choose ${anyOf(known)}`;
}

/** Why a fault, or `a+b`, is unknown or cannot be injected into this run. It is a whole message for the user. */
export function whyUnusable(name: string, facts: FaultFacts): string | undefined {
  const unknown = whyUnknown(name);
  if (unknown) return unknown;
  const parts = faultsIn(name);
  for (const part of parts) {
    const reason = whyNotOne(part, facts);
    if (reason !== undefined) return `the fault ${part.name} does not apply: ${reason}`;
  }
  const reason = whyNotTogether(parts, facts);
  return reason && `the fault ${name} does not apply: ${reason}`;
}

const isClaimed = ({ name, nodes }: Fault, { survives }: FaultFacts): boolean =>
  survives ? survives.includes(name) : nodes?.claim === 'assumed';

/** A fault strikes the nodes of a store that makes no claim to survive it only if it is among those `named`. */
export function unaffectedIn(named: readonly string[], facts: FaultFacts): Unaffected {
  const sides = allFaults.flatMap((fault): [string, 'nodes' | 'clients'][] => {
    const { name, nodes, clients } = fault;
    if (!nodes || !clients) return [];
    const isWanted =
      named.flatMap(partsOf).includes(name) || (isClaimed(fault, facts) && !named.includes(name + clientsOnly));
    if (whyNotNodes(fault, facts) || !isWanted) return [[name, 'nodes']];
    return whyNotClients(fault, facts) ? [[name, 'clients']] : [];
  });
  return Object.fromEntries(sides);
}

/** A name in `--nemesis` without its `:clients`, if that fault can strike the clients of this run. */
const plain = (typed: string, facts: FaultFacts): string =>
  allFaults.find((fault) => typed === fault.name + clientsOnly && fault.clients && !whyNotClients(fault, facts))
    ?.name ?? typed;

/** Whether a name in `--nemesis`, other than `all`, applies to this run. */
export const canChoose = (typed: string, facts: FaultFacts): boolean => !whyUnusable(plain(typed, facts), facts);

/**
 * Turns the names in `--nemesis` into the faults of a run, such as `['pause', 'kill+client-cut']`. `all` stands for those
 * that apply and that the store must survive. It throws, with a message for the user, if a named fault cannot be used.
 */
export function chooseFaults(names: readonly string[] | undefined, facts: FaultFacts): string[] {
  const applying = allFaults.filter((fault) => !whyNotOne(fault, facts));
  const ofClients = applying.filter((fault) => fault.clients && !whyNotClients(fault, facts));
  const ofClientsOr = (isWanted: (fault: Fault) => boolean): string[] =>
    applying.filter((fault) => ofClients.includes(fault) || isWanted(fault)).map(({ name }) => name);
  if (names === undefined) return ofClientsOr(({ nodes, onRequest }) => nodes?.claim === 'assumed' && !onRequest);

  const all = ofClientsOr((fault) => isClaimed(fault, facts));
  const chosen = names.flatMap((name) => (name === 'all' ? all : [partsOf(plain(name, facts)).join('+')]));
  if (facts.needs !== undefined && chosen.length > 0) chosen.push(facts.needs);
  for (const name of chosen) {
    const problem = whyUnusable(name, facts);
    if (problem) throw new Error(problem);
  }
  return [...new Set(chosen)];
}

/** Why a planned fault cannot strike the targets in its `on`, if it cannot. */
export function whyMisaimed(planned: PlannedFault, facts: FaultFacts): string | undefined {
  const parts = faultsIn(planned.fault);
  const choices = [
    ...(parts.some(({ nodes }) => nodes) ? ['leader', ...facts.nodes] : []),
    ...(parts.some(({ clients }) => clients) ? clientNames(facts.clients) : []),
  ];
  const stranger = planned.on?.find((target) => !choices.includes(target));
  if (stranger !== undefined) return `${planned.fault} cannot strike "${stranger}"; choose ${anyOf(choices)}`;
  const occupied = new Set<string>();
  for (const { fault, on } of singly(planned)) {
    const part = faultNamed(fault);
    const { nodes, occupies } = part;
    const targets = [...new Set(on)];
    for (const claim of occupies ? targets.map((target) => `${occupies} of ${target}`) : []) {
      if (occupied.has(claim)) {
        return `two faults cannot share the ${claim}; give each an entry of its own, with "overlap: true"`;
      }
      occupied.add(claim);
    }
    for (const target of targets) {
      const reason = (isClient(target) ? whyNotClients : whyNotNodes)(part, facts);
      if (reason) return `${fault} cannot strike ${target}: ${reason}`;
    }
    const aimedNodes = targets.filter((target) => !isClient(target)).length;
    const most = { one: 1, some: facts.nodes.length - 1, all: 0 }[nodes?.count ?? 'one'];
    if (aimedNodes > most) {
      return most > 0
        ? `${fault} can strike only ${most} at a time here`
        : `${fault} strikes every server, so leave the nodes out of "on"`;
    }
  }
  return undefined;
}

/** Whether these faults touch only servers, so that runs which share a cluster can share them too. */
export const touchOnlyServers = (names: readonly string[]): boolean =>
  faultsIn(...names).every(({ clients }) => !clients);

/** Whether runs can go side by side on one cluster under these faults, with one nemesis for all or one for each. */
export const canShareServers = (names: readonly string[]): boolean =>
  touchOnlyServers(names) || faultsIn(...names).every(({ nodes }) => !nodes);

/** Whether these faults need an ability, such as one that must be prepared before a process starts. */
export const needsAbility = (ability: Ability, names: readonly string[], unaffected: Unaffected = {}): boolean =>
  chosenFaults(names, unaffected).some(({ parts }) =>
    parts.some(({ nodes, clients }) => nodes?.needs === ability || clients?.needs === ability),
  );
