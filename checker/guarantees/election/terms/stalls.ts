// The one rule about stalls. A stall excuses nothing: it only leaves in doubt a violation that it could explain.
import type { Stall } from './disturbances.ts';
import type { Election, KeyElection } from './terms.ts';
import { lengthOf, type TimeSpan, uncovered } from './time-spans.ts';

/** A time in which some clients broke a guarantee. */
export interface Misbehaviour extends TimeSpan {
  clients: readonly string[];
  /** The shortest delay that could make a sound lock do the same. Infinity if none could. */
  excess: number;
}

/** An episode ran without stalling if stalls took less than this share of any one lease. */
export const stalledShare = 0.2;
/** Of the time before an episode's first fault, or before its end, so many leases count. */
const tellingLeases = 8;

const withLeaseBefore = ({ from, to }: TimeSpan, lease: number): TimeSpan => ({ from: from - lease, to });

export const stallsAround = (one: Misbehaviour, { disturbances, lease }: Election): Stall[] =>
  disturbances.stalls(one.clients, withLeaseBefore(one, lease));

/**
 * A lock waits for only so many things in a row. So a stall counts for nothing if it is below both a twentieth of the
 * delay in question and a fiftieth of the lease. Stalls that touch are one.
 */
function addUpTo(delay: number, stalls: readonly TimeSpan[], span: TimeSpan, lease: number): boolean {
  const lengths = uncovered(span, uncovered(span, stalls)).map(lengthOf);
  const counted = lengths.filter((length) => length >= Math.min(delay / 20, lease / 50));
  return counted.length > 0 && counted.reduce((a, b) => a + b) >= delay;
}

/**
 * Whether the stalls of those clients, of the store and of Fencepost add up to the excess.
 *
 *     |--- one lease ---|--- violation ---|
 *          ===   =====        ==              stalls that count
 */
export function couldBeStalls(one: Misbehaviour, election: Election): boolean {
  const { lease } = election;
  return addUpTo(one.excess, stallsAround(one, election), withLeaseBefore(one, lease), lease);
}

/**
 * A long term is repeated only up to its violation, so the stalls of its early leases say nothing about that. Those that
 * were open at an episode's end are recorded before it.
 */
export function stallsOfEpisode({ clients, episode, end, faults }: KeyElection, election: Election): Stall[] {
  const struckAt = Math.min(end, ...faults.all.map(({ from }) => from));
  const from = Math.max(episode!.beganAt, struckAt - tellingLeases * election.lease);
  return election.disturbances.stalls(clients, { from, to: end }).filter(({ to }) => to <= end);
}

/** Whether stalls take so much of some lease that a repeat with them proves nothing. */
export const amountToStalling = (stalls: readonly TimeSpan[], lease: number): boolean =>
  stalls.some(({ from }) => addUpTo(stalledShare * lease, stalls, { from, to: from + lease }, lease));
