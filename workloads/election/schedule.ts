// The faults of an election, one after another. Each fault of a client waits for an event whose `role` says that the
// client is where the fault can do harm. All lengths are in leases: TTLs, or more where the store keeps a longer one.
import fc from 'fast-check';
import type { ChosenFault } from '../../nemesis/choose.ts';
import type { FaultRequest } from '../../nemesis/draw.ts';
import type { Fault, FaultTiming } from '../../nemesis/fault.ts';
import type { Length, PlannedFault } from '../../nemesis/schedule.ts';
import type { Pattern } from '../../nemesis/trigger.ts';

/** A leader with rivals, a client that queues, one about to campaign for a free key, and one about to resign. */
export type Role = 'leader' | 'waiter' | 'campaigner' | 'resigner';

/** When a fault strikes a client, and for how long. */
interface Aim {
  part: string;
  role: Role;
  hold: number;
  promptReplies?: number;
}

interface Variant {
  fault: ChosenFault;
  /** Absent for a fault that strikes nodes, whose targets are drawn. */
  aim?: Aim;
  /** Whether the replies to its client are late just before it. */
  afterLateReplies?: boolean;
}

const aimed = (part: string, role: Role, hold: number, promptReplies?: number): Aim => ({
  part,
  role,
  hold,
  promptReplies,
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
const longestRealRun = 50;

/**
 * The most telling come first, because a short run leaves out the rest. The faults that can leave a leader unaware of
 * its loss are early too, since it takes a long time to show that it never finds out.
 */
const tellingAims: readonly Aim[] = [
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

const leaseMsOf = ({ ttlMs, takeoverMs = 0 }: FaultTiming): number => Math.max(ttlMs, takeoverMs);

function expectedMs({ aim, afterLateReplies }: Variant, timing: FaultTiming): number {
  const leases = aim ? aim.hold + restLeases + usualWait : 1.5 + aftermathLeases;
  return (leases + (afterLateReplies ? lateRenewal : 0)) * leaseMsOf(timing) + (aim ? 0 : timing.electionMs);
}

/** A fault of clients that has no aims of its own strikes a leader and a waiter. */
function usualAims({ name, nodes, holdMs }: Fault, timing: FaultTiming): Aim[] {
  if (nodes || tellingAims.some(({ part }) => part === name)) return [];
  const hold = Math.min(holdMs(timing) / timing.ttlMs, justPastLease);
  return [aimed(name, 'leader', hold), aimed(name, 'waiter', hold)];
}

/** One of each aimed variant of these faults, and then the other faults. `a+b` is aimed as its client's part is. */
function cycleOf(faults: readonly ChosenFault[], timing: FaultTiming): Variant[] {
  const kinds = new Map(faults.flatMap(({ parts }) => parts).map((part) => [part.name, part]));
  const variants = [...tellingAims, ...[...kinds.values()].flatMap((part) => usualAims(part, timing))].flatMap((aim) =>
    faults.filter(({ parts }) => parts.some(({ name }) => name === aim.part)).map((fault): Variant => ({ fault, aim })),
  );
  // A leader that counts its TTL from a renewal's reply shows that only if no further renewal succeeds.
  const firstCut = variants.find(({ fault }) => fault.name === 'client-cut');
  if (firstCut) firstCut.afterLateReplies = faults.some(({ name }) => name === 'slow-reply');
  const others = faults.filter((fault) => !variants.some((one) => one.fault === fault));
  return [...variants, ...others.map((fault) => ({ fault }))];
}

/** A whole cycle of the faults, but no less than 15 leases. Only virtual time is cheap enough for every cycle. */
export function usualDurationMs(faults: readonly ChosenFault[], timing: FaultTiming, time: 'real' | 'virtual'): number {
  const leaseMs = leaseMsOf(timing);
  const cycleMs = cycleOf(faults, timing).reduce((sum, one) => sum + expectedMs(one, timing), 0);
  const longestMs = time === 'virtual' ? Infinity : longestRealRun * leaseMs;
  return Math.min(Math.max(openingLeases * leaseMs + cycleMs, 15 * leaseMs), longestMs);
}

/** Repeats the cycle for as long as there is time. Every fault is used once, however short the run. */
function fitted({ faults, durationMs, timing }: FaultRequest): Variant[] {
  const cycle = cycleOf(faults, timing);
  const firsts = new Set(faults.map((fault) => cycle.find((one) => one.fault === fault)!));
  let leftMs = durationMs - openingLeases * leaseMsOf(timing);
  const take = (one: Variant): boolean => (leftMs -= expectedMs(one, timing)) >= -1;
  for (const one of firsts) take(one);
  const chosen = cycle.filter((one) => firsts.has(one) || take(one));
  while (cycle.length > 0 && leftMs > 0) chosen.push(...cycle.filter(take));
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

const leases = (count: number): Length => `${Number(count.toFixed(3))}lease`;

/** The parts of an aimed fault. Each but the first starts from the start of the part before it. */
function partsOf({ fault, afterLateReplies }: Variant, { hold, part: aimedPart, promptReplies }: Aim): PlannedFault[] {
  if (afterLateReplies) {
    return [
      { fault: 'slow-reply', hold: leases(lateRenewal) },
      { fault: fault.name, overlap: true, after: leases(lateRenewal + delivery), hold: leases(hold) },
    ];
  }
  // A client that is stopped sends nothing, so a fault of its link lasts until it has run again.
  const stops = fault.parts.some(({ effect }) => effect === 'pause' || effect === 'crash');
  return fault.parts.map(({ name, effect }, at) => ({
    fault: name,
    ...(at > 0 && { overlap: true }),
    hold: leases(stops && effect === 'link' ? hold + 1 : hold),
    ...(name === aimedPart && promptReplies && { 'prompt-replies': promptReplies }),
  }));
}

export function electionFaults(request: FaultRequest, keys: number): fc.Arbitrary<PlannedFault[]> {
  const chosen = fitted(request);
  const delays = fc.array(fc.nat(20), { minLength: chosen.length, maxLength: chosen.length });
  return delays.map((hundredths) =>
    chosen.flatMap((one, at): PlannedFault[] => {
      const { fault, aim } = one;
      const rest = at === 0 ? openingLeases : chosen[at - 1].aim ? restLeases : aftermathLeases;
      const after = leases(rest + hundredths[at] / 100);
      if (aim) {
        const [first, ...others] = partsOf(one, aim);
        return [
          { ...first, after, when: eventOf(aim.role, keys), within: leases(longestWait), optional: true },
          ...others,
        ];
      }
      const holdMs = Math.round(Math.max(...fault.parts.map((part) => part.holdMs(request.timing))));
      const isRepeat = chosen.indexOf(one) < at;
      return [{ fault: fault.name, after, hold: `${holdMs}ms`, ...(isRepeat && { optional: true }) }];
    }),
  );
}
