import type { FaultTiming } from './fault.ts';
import { faultNamed, partsOf } from './faults.ts';
import type { Pattern } from './trigger.ts';

/** A time, as a scenario writes it. A lease is a TTL, or more where the store keeps a longer one than it is asked to. */
export type Length = `${number}${'ms' | 's' | 'ttl' | 'lease'}`;

/**
 * One fault of a plan, whether it was drawn, written in a scenario or shrunk. Starts are relative because a trigger, or
 * a server that restarts, takes a time that no plan can know.
 */
export interface PlannedFault {
  /** A fault's name, or several joined by `+`, which then start and end together. */
  fault: string;
  /**
   * Clients such as `c0`, nodes such as `n1`, or `leader` for the node that leads at the time. By default the leader,
   * and the client that fired the trigger or else the first half of the clients.
   */
  on?: string[];
  /** The rest before it, or before its trigger is set. It counts from the healing of the faults before it. */
  after?: Length;
  /** Makes `after` count from the start of the fault before it. */
  overlap?: boolean;
  /** Its start, from the start of the run and whatever else is in force then. It replaces `after`. */
  at?: Length;
  /** After the rest, it waits for such an event, or for a place: a `phase` and a `message`, or a `phase` and its `age`. */
  when?: Pattern;
  within?: Length;
  /** The run can pass without it. It is left out if its trigger does not fire, or if it is a repeat and the time is up. */
  optional?: boolean;
  hold: Length;
  /** Makes it go on after `hold` until a rival of its client has led, for two more leases at most. */
  until?: 'takeover';
  /** The fault's own parameters. */
  [parameter: string]: unknown;
}

export const ms = (amount: number): Length => `${Math.round(amount)}ms`;

/** `grantedMs` is the longest lease that the store has granted so far. */
export function msOf(length: Length = '0ms', { ttlMs, takeoverMs = 0 }: FaultTiming, grantedMs = 0): number {
  const units: Record<string, number> = { ms: 1, s: 1000, ttl: ttlMs, lease: Math.max(ttlMs, takeoverMs, grantedMs) };
  return Math.round(Number.parseFloat(length) * units[/[a-z]+$/.exec(length)![0]]);
}

export const clientNames = (count: number): string[] => Array.from({ length: count }, (_, id) => `c${id}`);

export const isClient = (target: string): boolean => target.startsWith('c');

/** Gives each part of `a+b` an entry of its own, with the targets and the parameters that are meant for it. */
export function singly(planned: PlannedFault): PlannedFault[] {
  const names = partsOf(planned.fault);
  if (names.length === 1) return [planned];
  const { after, overlap, at, when, within, optional, hold, until } = planned;
  return names.map((fault, part) => {
    const { nodes, clients, parameters } = faultNamed(fault);
    const on = planned.on?.filter((target) => (isClient(target) ? clients : nodes));
    return {
      fault,
      on: on?.length ? on : undefined,
      ...(part === 0 ? { after, overlap, at, when, within, optional } : { overlap: true }),
      hold,
      until,
      ...parameters?.parse(planned),
    };
  });
}

/** When each fault would start if triggers fired, and servers restarted, at once. */
export function plannedStartsOf(faults: readonly PlannedFault[], timing: FaultTiming): number[] {
  let [startMs, healedMs] = [0, 0];
  return faults.map(({ at, overlap, after, hold }) => {
    if (at) healedMs = 0;
    startMs = msOf(at ?? after, timing) + (overlap ? startMs : healedMs);
    healedMs = Math.max(healedMs, startMs + msOf(hold, timing));
    return startMs;
  });
}

/** How long the faults take, without the waits for their triggers. */
export const lengthOf = (faults: readonly PlannedFault[], timing: FaultTiming): number =>
  Math.max(0, ...plannedStartsOf(faults, timing).map((startMs, at) => startMs + msOf(faults[at].hold, timing)));

/** Whether a planned fault strikes a node. One that can strike both sides is kept to clients by its `on` or its trigger. */
export const strikesServers = (planned: PlannedFault): boolean =>
  singly(planned).some(({ fault, on }) => {
    const { nodes, clients } = faultNamed(fault);
    return nodes !== undefined && (!clients || (on ? !on.every(isClient) : !planned.when));
  });
