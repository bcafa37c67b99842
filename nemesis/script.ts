import { type Choice, takesClients, takesNodes, type FaultTiming } from './fault.ts';
import { faultNamed, partsOf } from './faults.ts';
import type { ScheduledFault } from './schedule.ts';
import type { Pattern } from './trigger.ts';

/** A time in TTLs suits every backend, and one in milliseconds only those whose timers it was written for. */
export type Length = { ttls: number } | { ms: number };

/** `leases` are like TTLs, but grow when the store grants a longer lease than the run asks for. */
type LengthOrLeases = Length | { leases: number };

/** A fault that a workload or a scenario asks for, as opposed to a random one. */
export interface ScriptedFault extends Pick<Choice, 'promptReplies' | 'data'> {
  /** A fault's name, or several joined by `+`, which then start and end together. */
  fault: string;
  /** The rest before it, or before its trigger is set. It counts from the healing of the fault before it. */
  after?: LengthOrLeases;
  /** Makes `after` count from the start of the fault before it. */
  overlap?: boolean;
  /** Its start, from the start of the run and whatever else is in force then. It replaces `after`. */
  at?: LengthOrLeases;
  when?: Pattern;
  /** How long the trigger may take to fire. */
  within?: LengthOrLeases;
  /** If the trigger does not fire, the run can still pass. The fault is tried once more at the end, or left out. */
  optional?: boolean;
  /** The clients or nodes to aim at. By default, the client that fired the trigger, or else the fault's own choice. */
  on?: string[];
  hold: LengthOrLeases;
}

/** A fault of a schedule that a workload draws for itself. Without `hold`, it lasts as long as in a random schedule. */
export type DrawnFault = Omit<ScriptedFault, 'hold'> & Partial<Pick<ScriptedFault, 'hold'>>;

export const millisecondsOf = (length: LengthOrLeases, ttlMs: number): number =>
  Math.round('ms' in length ? length.ms : ('ttls' in length ? length.ttls : length.leases) * ttlMs);

function leasesOf({ at, after, hold, within }: ScriptedFault, isFirstPart: boolean): Pick<ScheduledFault, 'leases'> {
  const lengths = Object.entries(isFirstPart ? { rest: at ?? after, hold, within } : { hold });
  const counts = lengths.flatMap(([name, length]) => (length && 'leases' in length ? [[name, length.leases]] : []));
  return counts.length > 0 ? { leases: Object.fromEntries(counts) } : {};
}

/** The names in `on` that are meant for one part of `a+b`: nodes for a fault of servers, and clients for any other. */
export function targetsOfPart({ fault, on = [] }: Pick<ScriptedFault, 'fault' | 'on'>, part: string): string[] {
  if (partsOf(fault).length === 1) return on;
  return on.filter((name) => (name.startsWith('n') ? takesNodes : takesClients)(faultNamed(part)));
}

function startOf(
  { after = { ms: 0 }, overlap, at, when, within = { ttls: 20 }, optional }: ScriptedFault,
  ttlMs: number,
) {
  const from = at ? 'run-start' : overlap && 'previous-start';
  return {
    ...(from && { from }),
    restMs: millisecondsOf(at ?? after, ttlMs),
    ...(when && { trigger: { when, withinMs: millisecondsOf(within, ttlMs), ...(optional && { optional }) } }),
  } satisfies Partial<ScheduledFault>;
}

export function scheduleOf(script: readonly ScriptedFault[], ttlMs: number): ScheduledFault[] {
  return script.flatMap((scripted) =>
    partsOf(scripted.fault).map((fault, part): ScheduledFault => {
      const { hold, promptReplies, data } = scripted;
      const targets = targetsOfPart(scripted, fault);
      return {
        fault,
        ...(part === 0 ? startOf(scripted, ttlMs) : { from: 'previous-start', restMs: 0 }),
        holdMs: millisecondsOf(hold, ttlMs),
        ...leasesOf(scripted, part === 0),
        round: 0,
        offset: 0,
        pick: 0,
        ...(promptReplies && { promptReplies }),
        ...(data && { data }),
        ...(targets.length > 0 && { targets }),
      };
    }),
  );
}

/** Like `scheduleOf`, but each fault varies its shape and its targets from one time to the next, starting at `offset`. */
export function scheduleOfDrawn(drawn: readonly DrawnFault[], timing: FaultTiming, offset: number): ScheduledFault[] {
  const rounds = new Map<string, number>();
  return drawn.flatMap((one, position) => {
    const round = rounds.get(one.fault) ?? 0;
    rounds.set(one.fault, round + 1);
    const hold = one.hold ?? { ms: Math.max(...partsOf(one.fault).map((part) => faultNamed(part).holdMs(timing))) };
    return scheduleOf([{ ...one, hold }], timing.ttlMs).map((part) => ({
      ...part,
      round,
      offset,
      pick: offset + position,
    }));
  });
}
