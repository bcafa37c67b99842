// Which of a lock's requests get faults. None of this knows a protocol: it goes by the requests' order, times and shapes.
import { type Phase, phases } from './script.ts';
import type { PhaseTraffic, SentRequest } from './traffic.ts';

/** The `number`-th request of a phase or, with 0, the start of the phase. */
export interface LearnedPlace {
  phase: Phase;
  number: number;
  /** Whether the server sends something back at once, so that a reply can be late or lost. */
  replied: boolean;
  /** How long the phase had lasted, in leases. */
  age: number;
}

/** Of polls and renewals, the first few are tried, and the last one before this age in leases. */
const repeats = { ofOneShape: 2, lateAge: 1.6 };
const mostPlaces = 5;
/** A reply that takes longer than this many leases was waited for, as with a long poll. */
const promptReply = 0.15;

function placesOf({ phase, requests, heardFirst }: PhaseTraffic, leaseMs: number): LearnedPlace[] {
  const isFirstFew = ({ shape, number }: SentRequest): boolean =>
    requests.slice(0, number).filter((other) => other.shape === shape).length <= repeats.ofOneShape;
  const lasts = phase === 'waiting' || phase === 'leading';
  const firsts = requests.slice(0, 100).filter((request) => !lasts || isFirstFew(request));
  const late = lasts ? requests.findLast(({ ageMs }) => ageMs <= repeats.lateAge * leaseMs) : requests.at(-1);
  const places = [...new Set([...firsts.slice(0, mostPlaces), ...(late ? [late] : [])])].map(
    ({ number, replyMs = Infinity, ageMs }) => ({
      phase,
      number,
      replied: replyMs < promptReply * leaseMs,
      age: ageMs / leaseMs,
    }),
  );
  // A lock that is told of its turn may act on that alone, and one that sends nothing can still be struck.
  const told = heardFirst && phase === 'taking-over';
  return told || places.length === 0 ? [{ phase, number: 0, replied: told, age: 0 }, ...places] : places;
}

/** The longest time without a request in the first stay in a phase, in leases. Nothing if the phase is silent. */
function longestGap(stay: PhaseTraffic | undefined, leaseMs: number): number | undefined {
  const ages = stay?.requests.map(({ ageMs }) => ageMs / leaseMs) ?? [];
  return ages.length > 1 ? ages.reduce((most, age, at) => Math.max(most, age - (ages[at - 1] ?? 0)), 0) : undefined;
}

/** What the episodes without faults showed of one kind of client. */
export class Learned {
  readonly #stays = new Map<Phase, PhaseTraffic>();

  add(stays: readonly PhaseTraffic[], wanted: readonly Phase[]): void {
    for (const phase of wanted) {
      const stay = stays.find((one) => one.phase === phase);
      if (stay) this.#stays.set(phase, stay);
    }
  }

  places(leaseMs: number): LearnedPlace[] {
    // A phase that the victim never reached is still tried, so that no episode is dropped in silence.
    return phases.flatMap((phase) =>
      placesOf(this.#stays.get(phase) ?? { phase, beganAt: 0, requests: [], heardFirst: false }, leaseMs),
    );
  }

  /** In leases, and no more than one. */
  gapIn(phase: 'leading' | 'waiting', leaseMs: number): number {
    return Math.min(1, longestGap(this.#stays.get(phase), leaseMs) ?? 0.1);
  }

  /**
   * The requests that a fault made a client send: on a connection that it opened afterwards, or unlike any learned one.
   * Of those, the first and the first ordinary one, which is the retry. Each comes with its count since the fault began.
   */
  newAmong(requests: readonly SentRequest[], struckAt: number): { shape: string; nth: number }[] {
    const known = new Set([...this.#stays.values()].flatMap((stay) => stay.requests.map(({ shape }) => shape)));
    const struck = requests.findLastIndex(({ time }) => time <= struckAt);
    const oldest = Math.max(0, ...requests.slice(0, struck + 1).map(({ connection }) => connection));
    const later = requests
      .slice(struck + 1, struck + 1 + 2 * mostPlaces)
      .map((request, at) => ({ ...request, nth: at + 1 }));
    const fresh = later.filter(({ connection, shape }) => connection > oldest || !known.has(shape));
    return [...new Set([fresh.at(0), fresh.find(({ shape }) => known.has(shape))])].filter((one) => one !== undefined);
  }
}
