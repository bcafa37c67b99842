import { type Fault, actsOnServers, takesClients, takesNodes } from './fault.ts';
import { allFaults, defaultFaults, faultNamed, partsOf } from './faults.ts';
import { anyOf, listed } from './lists.ts';
import { type ScriptedFault, targetsOfPart } from './script.ts';

/** What a backend says of faults. */
export interface StoreFaults {
  /** Which of `storeClaims` it claims to survive. By default, all but `data-loss` and `clock-jump`. */
  survives?: readonly string[];
  /** The faults that cannot be injected into it, each with the reason. `server-clocks` is the servers' part of `clock-jump`. */
  cannotApply?: Readonly<Record<string, string>>;
}

/** The faults about which a store makes a claim. Every store must survive those of clients and their links. */
export const storeClaims = ['partition', 'pause', 'kill', 'outage', 'data-loss', 'clock-jump'];

const usualClaims = ['partition', 'pause', 'kill', 'outage'];

/** What decides whether a fault applies to a run. */
export interface FaultFacts extends StoreFaults {
  /** The names of the nodes that Fencepost starts. */
  nodes: readonly string[];
  clients: number;
  /** Why Fencepost cannot reach the servers, or the clients' links, if it cannot. */
  outOfReach?: { servers?: string; links?: string };
  /** The faults that the workload's client processes take, of `client-crash`, `client-shutdown`, `clock-drift` and `clock-jump`. */
  processFaults?: readonly string[];
  /** Like `cannotApply`, but only where the clients are electors. */
  cannotApplyToElectors?: StoreFaults['cannotApply'];
  /** The faults that the workload uses when the user names none, if they are not `defaultFaults`. */
  defaults?: readonly string[];
  /** A fault that the workload adds to any that the user names. */
  needs?: string;
}

const whyNoServerClocks = ({ outOfReach, cannotApply }: FaultFacts): string | undefined =>
  outOfReach?.servers ?? cannotApply?.['server-clocks'];

function whyNotOne({ name, actsOn }: Fault, facts: FaultFacts): string | undefined {
  const { nodes, outOfReach = {}, processFaults = [], cannotApply = {} } = facts;
  if (Object.hasOwn(cannotApply, name)) return cannotApply[name];
  switch (actsOn) {
    case 'network':
      return (
        outOfReach.servers ?? (nodes.length === 1 ? 'one node has no network to cut, so use --nodes 3' : undefined)
      );
    case 'servers':
      return outOfReach.servers;
    case 'links':
      return outOfReach.links;
    case 'actors':
      if (processFaults.includes(name)) return undefined;
      return processFaults.length > 0
        ? `of the faults of client processes, this workload takes only ${listed(processFaults)}`
        : "this workload's clients are not processes of their own, as those of a protocol or an election are";
    case 'clocks':
      if (processFaults.includes(name) || !whyNoServerClocks(facts)) return undefined;
      return `this workload's clients have no wall clock to move, and the servers' cannot be moved (${whyNoServerClocks(facts)})`;
    case 'clients':
      return undefined;
  }
}

/** Faults that overlap cannot stop the same process, or change the same clock, so there must be targets for all. */
function whyNotTogether(parts: readonly Fault[], { nodes, clients }: FaultFacts): string | undefined {
  const stoppingNodes = parts.filter((part) => part.occupies === 'process' && actsOnServers(part));
  if (stoppingNodes.length > 1 && stoppingNodes.some(({ name }) => name === 'outage')) {
    return 'an outage leaves no server running for another fault to stop';
  }
  if (stoppingNodes.length > nodes.length) return 'each of these faults needs a node of its own, so use more --nodes';
  for (const resource of ['process', 'clock']) {
    const rivals = parts.filter((part) => part.occupies === resource && !actsOnServers(part));
    if (rivals.length > Math.min(2, clients))
      return `each of these faults needs the ${resource} of half of the clients`;
  }
  return undefined;
}

/** Why a name is neither a fault's nor `a+b`, if it is neither. */
export function whyUnknown(name: string): string | undefined {
  const known = allFaults.map((fault) => fault.name);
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
  const parts = partsOf(name).map(faultNamed);
  for (const part of parts) {
    const reason = whyNotOne(part, facts);
    if (reason !== undefined) return `the fault ${part.name} does not apply: ${reason}`;
  }
  const reason = whyNotTogether(parts, facts);
  return reason && `the fault ${name} does not apply: ${reason}`;
}

function isClaimed(name: string, facts: FaultFacts): boolean {
  const { survives = usualClaims } = facts;
  const touchesOnlyClients = !storeClaims.includes(name) || (name === 'clock-jump' && whyNoServerClocks(facts));
  return Boolean(touchesOnlyClients) || survives.includes(name);
}

/**
 * Turns the names in `--nemesis` into the faults of a run, such as `['pause', 'kill+client-cut']`. Without names, they
 * are the default faults that apply. `all` stands for those that apply and that the store claims to survive. It throws,
 * with a message for the user, if a named fault cannot be used.
 */
export function chooseFaults(names: readonly string[] | undefined, facts: FaultFacts): string[] {
  const { defaults = defaultFaults.map(({ name }) => name), needs } = facts;
  const usable = (candidates: readonly string[]): string[] => candidates.filter((name) => !whyUnusable(name, facts));
  if (names === undefined) return usable(defaults);

  const claimed = allFaults.map(({ name }) => name).filter((name) => isClaimed(name, facts));
  const chosen = names.flatMap((name) => (name === 'all' ? usable(claimed) : [partsOf(name).join('+')]));
  if (needs !== undefined && chosen.length > 0) chosen.push(needs);
  for (const name of chosen) {
    const problem = whyUnusable(name, facts);
    if (problem) throw new Error(problem);
  }
  return [...new Set(chosen)];
}

/** Why a scripted fault cannot be aimed at the targets in its `on`, if it cannot. */
export function whyMisaimed(scripted: ScriptedFault, facts: FaultFacts): string | undefined {
  const { nodes, clients } = facts;
  const clientNames = Array.from({ length: clients }, (_, id) => `c${id}`);
  const parts = partsOf(scripted.fault).map(faultNamed);
  const choices = [
    ...new Set(
      parts.flatMap((part) => [...(takesNodes(part) ? nodes : []), ...(takesClients(part) ? clientNames : [])]),
    ),
  ];
  const stranger = scripted.on?.find((target) => !choices.includes(target));
  if (stranger !== undefined) return `${scripted.fault} cannot strike "${stranger}"; choose ${anyOf(choices)}`;
  const claims = parts.flatMap(({ name, occupies }) =>
    occupies ? [...new Set(targetsOfPart(scripted, name))].map((target) => `${occupies} of ${target}`) : [],
  );
  const contested = claims.find((claim, at) => claims.indexOf(claim) < at);
  if (contested) return `two faults cannot share the ${contested}; give each an entry of its own, with "overlap: true"`;
  for (const { name, actsOn } of parts) {
    const aimedNodes = nodes.filter((node) => targetsOfPart(scripted, name).includes(node));
    if (name === 'outage' && aimedNodes.length > 0) return 'outage kills every server, so leave the nodes out of "on"';
    const most = actsOn === 'network' ? nodes.length - 1 : 1;
    if (aimedNodes.length > most) return `${name} can strike only ${most} at a time here`;
    if (actsOn === 'clocks' && aimedNodes.length > 0 && whyNoServerClocks(facts)) {
      return `the clock of ${aimedNodes[0]} cannot be moved (${whyNoServerClocks(facts)})`;
    }
  }
  return undefined;
}

/** Whether these faults touch only servers, so that runs which share a cluster can share them too. */
export const touchOnlyServers = (names: readonly string[]): boolean =>
  names.flatMap(partsOf).map(faultNamed).every(actsOnServers);

/** Whether runs can go side by side on one cluster under these faults, with one nemesis for all or one for each. */
export const canShareServers = (names: readonly string[]): boolean =>
  touchOnlyServers(names) || !names.flatMap(partsOf).map(faultNamed).some(takesNodes);

/** Those of the chosen faults that never landed. `landed` counts by the name in the marks, which is never `a+b`. */
export const neverLanded = (names: readonly string[], landed: Readonly<Record<string, number>>): string[] =>
  names.filter((name) => partsOf(name).some((part) => !landed[part]));
