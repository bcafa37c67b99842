// The faults of an election, one after another. Each fault of a client waits for an event whose `role` says that the
// client is where the fault can do harm. All lengths are in leases: TTLs, or more where the store keeps a longer one.
import fc from 'fast-check';
import type { Timing } from '../../adapters/backend.ts';
import type { DrawnFault } from '../../nemesis/script.ts';
import type { Pattern } from '../../nemesis/trigger.ts';
import type { FaultRequest } from '../workload.ts';

/** A leader with rivals, a client that queues, one about to campaign for a free key, and one about to resign. */
export type Role = 'leader' | 'waiter' | 'campaigner' | 'resigner';

interface AimedFault {
  fault: string;
  /** Absent for a fault that chooses its own targets and its own length, as those of servers do. */
  aim?: { role: Role; hold: number; promptReplies?: number };
  /** Whether the replies to its client are late just before it. */
  afterLateReplies?: boolean;
}

const aimed = (fault: string, role: Role, hold: number, promptReplies?: number): AimedFault => ({
  fault,
  aim: { role, hold, promptReplies },
});

/** Long enough for the lease to run out, and for a successor to lead for a while. */
const pastLease = 2.2;
/** Long enough for the lease to run out and pass on. */
const justPastLease = 1.7;
/** Just under the two TTLs for which `slow-reply` holds a reply. */
const longestDelay = 1.9;
/** Long enough to cost a renewal, but not the lease. */
const brief = 0.45;
/** A renewal's reply that is held for this long still comes within the lease. */
const lateRenewal = 0.6;
/** How long the held replies have to arrive before a cut that follows them. */
const delivery = 0.02;
/** On real servers a run ends within a minute, at the usual TTL of a second. */
const longestRealRun = 42;

/**
 * The most telling come first, because a short run leaves out the rest. The faults that can leave a leader unaware of
 * its loss are early too, since it takes a long time to show that it never finds out.
 */
const ofClients: readonly AimedFault[] = [
  aimed('client-cut', 'leader', pastLease),
  aimed('client-pause', 'leader', pastLease),
  aimed('client-pause', 'leader', pastLease),
  aimed('slow-reply', 'campaigner', longestDelay),
  aimed('client-crash', 'leader', 1.3),
  // A campaign may take several requests, and it is the reply to the deciding one that must be late.
  aimed('slow-reply', 'campaigner', longestDelay, 1),
  aimed('client-cut', 'resigner', justPastLease),
  aimed('slow-reply', 'resigner', justPastLease),
  aimed('client-cut', 'waiter', justPastLease),
  aimed('slow-reply', 'campaigner', longestDelay, 2),
  aimed('lost-reply', 'leader', 1),
  aimed('client-cut', 'leader', brief),
  aimed('client-cut', 'leader', pastLease),
  aimed('slow-reply', 'leader', justPastLease),
  aimed('client-pause', 'waiter', justPastLease),
  aimed('client-crash', 'waiter', brief),
  aimed('lost-reply', 'campaigner', 1),
  aimed('client-crash', 'leader', 0.05),
  aimed('lost-reply', 'resigner', 1),
  aimed('slow-reply', 'waiter', justPastLease),
];

/** The first term outlasts two TTLs before any fault, and the clients rest after each fault. */
export const openingLeases = 2.4;
export const restLeases = 0.8;
/** After a fault that was not aimed, any leader may be about to lose its lease. */
export const aftermathLeases = 1.3;
/** How long a trigger usually takes to fire, and how long it may. */
const usualWait = 0.3;
const longestWait = 5;

const leaseMsOf = ({ ttlMs, takeoverMs = 0 }: Timing): number => Math.max(ttlMs, takeoverMs);

function expectedMs({ aim, afterLateReplies }: AimedFault, timing: Timing): number {
  const leases = aim ? aim.hold + restLeases + usualWait : 1.5 + aftermathLeases;
  return (leases + (afterLateReplies ? lateRenewal : 0)) * leaseMsOf(timing) + (aim ? 0 : timing.electionMs);
}

/** One of each aimed variant of these faults, and then the other faults. `a+b` is aimed as its client's part is. */
function roundOf(faults: readonly string[]): AimedFault[] {
  const variants = ofClients.flatMap((one) =>
    faults.filter((fault) => fault.split('+').includes(one.fault)).map((fault) => ({ ...one, fault })),
  );
  // A leader that counts its TTL from a renewal's reply shows that only if no further renewal succeeds.
  const firstCut = variants.find(({ fault }) => fault === 'client-cut');
  if (firstCut) firstCut.afterLateReplies = faults.includes('slow-reply');
  const others = faults.filter((fault) => !variants.some((one) => one.fault === fault));
  return [...variants, ...others.map((fault) => ({ fault }))];
}

/** A whole round of the faults, but no less than 15 leases. Only virtual time is cheap enough for every round. */
export function usualDurationMs(
  faults: readonly string[] | undefined,
  timing: Timing,
  time: 'real' | 'virtual',
): number {
  const leaseMs = leaseMsOf(timing);
  const roundMs = faults ? roundOf(faults).reduce((sum, one) => sum + expectedMs(one, timing), 0) : Infinity;
  const longestMs = time === 'virtual' && faults ? Infinity : longestRealRun * leaseMs;
  return Math.min(Math.max(openingLeases * leaseMs + roundMs, 15 * leaseMs), longestMs);
}

/** Repeats the round for as long as there is time. Every fault is used once, however short the run. */
function fitted({ faults, durationMs, timing }: FaultRequest): AimedFault[] {
  const round = roundOf(faults);
  const firsts = new Set(faults.map((fault) => round.find((one) => one.fault === fault)!));
  let leftMs = durationMs - openingLeases * leaseMsOf(timing);
  const take = (one: AimedFault): boolean => (leftMs -= expectedMs(one, timing)) >= -1;
  for (const one of firsts) take(one);
  const chosen = round.filter((one) => firsts.has(one) || take(one));
  while (round.length > 0 && leftMs > 0) chosen.push(...round.filter(take));
  return chosen;
}

/** The event which says that a client is in this role. */
function eventOf(role: Role, keys: number): Pattern {
  switch (role) {
    case 'leader':
      return { type: 'ok', value: { role } };
    case 'waiter':
      return { type: 'ok', value: { role, queued: true } };
    case 'campaigner':
      // A single key is seldom free, so any campaign must do.
      return keys === 1 ? { type: 'invoke', f: 'campaign' } : { type: 'invoke', value: { role } };
    case 'resigner':
      return { type: 'invoke', value: { role } };
  }
}

/** The parts of an aimed fault, each with its start from that of the part before it, and its length. */
function timedParts(
  { fault, afterLateReplies }: AimedFault,
  hold: number,
): { fault: string; after: number; hold: number }[] {
  if (afterLateReplies) {
    return [
      { fault: 'slow-reply', after: 0, hold: lateRenewal },
      { fault, after: lateRenewal + delivery, hold },
    ];
  }
  const names = fault.split('+');
  const stop = names.find((name) => name === 'client-pause' || name === 'client-crash');
  const isOfLink = (name: string) => ['client-cut', 'slow-reply', 'lost-reply'].includes(name);
  if (stop === undefined || !names.some(isOfLink)) return [{ fault, after: 0, hold }];
  // A client that is stopped sends nothing, so a fault of its link lasts until it has run again.
  return names.map((name) => ({ fault: name, after: 0, hold: isOfLink(name) ? hold + 1 : hold }));
}

export function electionFaults(request: FaultRequest, keys: number): fc.Arbitrary<DrawnFault[]> {
  const { timing } = request;
  const length = (leases: number) => ({ leases: (leases * leaseMsOf(timing)) / timing.ttlMs });
  const chosen = fitted(request);
  const delays = fc.array(fc.nat(20), { minLength: chosen.length, maxLength: chosen.length });
  return delays.map((hundredths) =>
    chosen.flatMap((one, at): DrawnFault | DrawnFault[] => {
      const rest = at === 0 ? openingLeases : chosen[at - 1].aim ? restLeases : aftermathLeases;
      const after = length(rest + hundredths[at] / 100);
      if (!one.aim) return { fault: one.fault, after };
      const { role, hold, promptReplies } = one.aim;
      const trigger = { after, when: eventOf(role, keys), within: length(longestWait), optional: true };
      return timedParts(one, hold).map((part, nth) => ({
        fault: part.fault,
        ...(nth === 0 ? trigger : { overlap: true, after: length(part.after) }),
        hold: length(part.hold),
        promptReplies,
      }));
    }),
  );
}
