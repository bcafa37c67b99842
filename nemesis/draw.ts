// The dice are thrown here, and a plan keeps only what they decided.
import fc from 'fast-check';
import type { ChosenFault } from './choose.ts';
import { type Dice, type Fault, type FaultTiming, rotated } from './fault.ts';
import { clientNames, ms, type PlannedFault } from './schedule.ts';

export interface FaultRequest {
  faults: readonly ChosenFault[];
  durationMs: number;
  timing: FaultTiming;
  nodes: readonly string[];
  clients: number;
  /** Counts from 1. Each attempt has the next targets, since a fault of links cannot land on clients that are idle. */
  attempt: number;
}

const die = fc.nat(9999);

/**
 * The parameters and the targets of one part. Every second time a node is the leader, since that tests failover. Half
 * of the clients likely have an owner among them, and a rival among the rest.
 */
function decide(part: Fault, earlier: readonly Fault[], thrown: Omit<Dice, 'nodes'>, request: FaultRequest) {
  const pick = thrown.pick + request.attempt - 1;
  const nodes = rotated(request.nodes, pick);
  const half = rotated(clientNames(request.clients), pick).slice(0, Math.ceil(request.clients / 2));
  const node = part.nodes?.count === 'one' ? [thrown.nth % 2 === 0 ? 'leader' : nodes[0]] : [];
  const { on = [...node, ...(part.clients ? half : [])], ...parameters } =
    part.draw?.({ ...thrown, pick, nodes }) ?? {};
  // Without targets, a part takes those that the earlier ones have left free.
  const competes = earlier.some(
    (other) => part.occupies && other.occupies === part.occupies && !other.clients === !part.clients,
  );
  return { ...(on.length > 0 && !competes && { on }), ...parameters };
}

/** The parts of `a+b` start within half of the shortest one's length, so that all of them are in force together. */
function lengthsOf({ parts }: ChosenFault, timing: FaultTiming) {
  const holds = parts.map((part) => part.holdMs(timing));
  const spreadMs = parts.length > 1 ? Math.min(...holds) / 2 : 0;
  return { parts, holds, gapMs: spreadMs / Math.max(1, parts.length - 1), totalMs: Math.max(...holds) + spreadMs };
}

/** How long it takes to inject each of the faults once, at its full length and after a rest of one TTL. */
export const cycleMsOf = (faults: readonly ChosenFault[], timing: FaultTiming): number =>
  faults.reduce((sum, fault) => sum + timing.ttlMs + lengthsOf(fault, timing).totalMs, 0);

/**
 * Faults that fill the duration with cycles. A cycle injects each of the faults once, in a random order. A run too short
 * for one cycle shortens the faults rather than leave one out.
 */
export function randomFaults(request: FaultRequest): fc.Arbitrary<PlannedFault[]> {
  const { durationMs, timing } = request;
  const faults = request.faults.map((fault) => lengthsOf(fault, timing));
  if (faults.length === 0) return fc.constant([]);
  const cycleMs = cycleMsOf(request.faults, timing);
  const cycles = Math.max(1, Math.floor(durationMs / cycleMs));
  const stretch = durationMs / (cycles * cycleMs);

  const each = faults.length;
  const cycle = fc.record({
    order: fc.shuffledSubarray(faults, { minLength: each }),
    draws: fc.array(fc.record({ pick: die, earlier: fc.nat(40) }), { minLength: each, maxLength: each }),
  });
  return fc.tuple(die, fc.array(cycle, { minLength: cycles, maxLength: cycles })).map(([offset, all]) =>
    all.flatMap(({ order, draws }, nth) =>
      order.flatMap(({ parts, holds, gapMs }, position) => {
        const { pick, earlier } = draws[position];
        // A fault that starts early lasts longer, so that faults do not keep step with the workload's timers.
        const shiftMs = (timing.ttlMs * earlier) / 100;
        return parts.map((part, at): PlannedFault => ({
          fault: part.name,
          // The parts share their targets in the first cycle, and drift apart in later ones.
          ...decide(part, parts.slice(0, at), { nth, offset, pick: pick + at * nth }, request),
          ...(at > 0 ? { overlap: true } : nth > 0 && { optional: true }),
          after: ms(stretch * (at > 0 ? gapMs * (1 - earlier / 50) : timing.ttlMs - shiftMs)),
          hold: ms(stretch * (holds[at] + shiftMs)),
        }));
      }),
    ),
  );
}
