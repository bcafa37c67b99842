import { faultWindows } from '../../../history/fault-windows.ts';
import type { History, Value } from '../../../history/history.ts';
import { canonical } from '../../../history/values.ts';
import { slot } from '../../../slot.ts';
import { compareTokens } from '../../ownership/grants/token.ts';
import { type Campaign, type ElectionEvents, type ElectorCall, readElection } from './campaigns.ts';
import { type Disturbance, Disturbances, isStall } from './disturbances.ts';
import { excuseOf, Freezes, isLongStall } from './freezes.ts';
import { SpanIndex, type TimeSpan, uncovered } from './time-spans.ts';

/** A campaign that won. It begins at `returnedAt`. */
export interface Term extends Campaign {
  /** How long the store may take to pass the key on: the TTL, or the backend's takeover time if that is longer. */
  lease: number;
  lastYes?: ElectorCall;
  /** The `leads` that ended the term, by a no or a throw. */
  no?: ElectorCall;
  /** Until when the application certainly believed that it led. Absent if it never did. */
  certainUntil?: number;
  /** The freezes of its client that excuse a part of it. */
  freezes: Disturbance[];
  /** The parts of its certain time that no freeze excuses. */
  unexcused: TimeSpan[];
  ending: 'resigned' | 'lost' | 'crashed' | 'open';
  endedAt: number;
  /** The first term that was certainly granted after this one. */
  successor?: Term;
}

/** What happened on one key. Its terms are in the order in which they were won. */
export interface KeyElection {
  key: Value;
  campaigns: Campaign[];
  terms: Term[];
  /** The terms by the time from their win to their end. */
  held: SpanIndex<Term>;
  /** The terms that resigned, by the moment at which that returned. */
  resigned: SpanIndex<Term>;
}

export interface Election extends Pick<ElectionEvents, 'checked' | 'recovery' | 'end'> {
  keys: KeyElection[];
  disturbances: Disturbances;
  freezes: Freezes;
  /** The longest lease of any term, which is the best guess for a campaign that has not won. */
  lease: number;
}

export const isExcusedAt = (term: Term, time: number): boolean =>
  term.freezes.map((freeze) => excuseOf(freeze, term)).some(({ from, to }) => from <= time && time <= to);

/** The time for which a client took itself for the leader. */
export const heldTime = ({ returnedAt, endedAt }: Term): TimeSpan => ({ from: returnedAt, to: endedAt });

function termOf(campaign: Campaign, events: ElectionEvents, disturbances: Disturbances, all: Freezes): Term {
  const { returnedAt: wonAt, resign, ttl } = campaign;
  const crashedAt = disturbances.crashOf(campaign);
  const checks = campaign.checks.filter(({ call }) => call < (resign?.call ?? Infinity));
  const ended = checks.find(({ outcome }) => outcome !== 'ok');
  const lastYes = checks.findLast(({ call }) => call < (ended?.call ?? Infinity));
  const no = ended && ended.returnedAt < crashedAt ? ended : undefined;

  const endings = [
    { ending: 'lost', endedAt: no?.returnedAt ?? Infinity },
    { ending: 'crashed', endedAt: crashedAt },
    { ending: 'resigned', endedAt: resign?.calledAt ?? Infinity },
  ] as const;
  const first = endings.reduce((a, b) => (b.endedAt < a.endedAt ? b : a));
  const end = first.endedAt < Infinity ? first : ({ ending: 'open', endedAt: events.end } as const);

  const believedUntil = events.checked ? (lastYes?.calledAt ?? -Infinity) : end.endedAt;
  const until = Math.min(believedUntil, crashedAt);
  const freezes = all.ofTerm(campaign, end.endedAt);
  const excuses = freezes.map((freeze) => excuseOf(freeze, campaign));
  const certain = until >= wonAt ? [{ from: wonAt, to: until }] : [];
  return {
    ...campaign,
    ending: end.ending,
    endedAt: Math.max(wonAt, end.endedAt),
    lease: Math.max(ttl, events.takeover ?? 0),
    lastYes,
    no,
    freezes,
    certainUntil: until >= wonAt ? until : undefined,
    // A single yes at the very moment of the win counts, although it has no length.
    unexcused: excuses.length === 0 ? certain : certain.flatMap((span) => uncovered(span, excuses)),
  };
}

/**
 * A win that returns later may still have been granted earlier, if its reply was slow. It was not if it was asked for
 * later, or has the higher token, or if nothing could have held it up.
 */
function grantedAfter(later: Term, term: Term, disturbances: Disturbances): boolean {
  if (later.call > term.return) return true;
  if (later.token && term.token && compareTokens(later.token, term.token) > 0) return true;
  const held = disturbances.touching(later.client, { from: later.calledAt, to: later.returnedAt });
  return !held.some((one) => one.from < term.returnedAt && (!isStall(one) || isLongStall(one, later)));
}

function keyElectionOf(
  campaigns: Campaign[],
  events: ElectionEvents,
  disturbances: Disturbances,
  freezes: Freezes,
): KeyElection {
  const terms = campaigns
    .filter(({ outcome }) => outcome === 'ok')
    .sort((a, b) => a.return - b.return)
    .map((campaign) => termOf(campaign, events, disturbances, freezes));
  for (const [at, term] of terms.entries()) {
    for (let next = at + 1; next < terms.length && !term.successor; next++) {
      if (grantedAfter(terms[next], term, disturbances)) term.successor = terms[next];
    }
  }
  const resigners = terms.filter(({ resign }) => resign);
  const resigned = new SpanIndex(resigners, ({ resign }) => ({ from: resign!.returnedAt, to: resign!.returnedAt }));
  return { key: campaigns[0].key, campaigns, terms, held: new SpanIndex(terms, heldTime), resigned };
}

/** Throws `BadHistory` at an event that does not belong in an election's history. */
export function electionOf({ operations, marks }: History): Election {
  const events = readElection(operations);
  const windows = faultWindows(marks);
  const disturbances = new Disturbances(windows, events);
  const freezes = new Freezes(events.campaigns, disturbances);
  const byKey = new Map<string, Campaign[]>();
  for (const campaign of events.campaigns) slot(byKey, canonical(campaign.key), () => []).push(campaign);
  const recoveryMs = windows.findLast((window) => window.recoveryMs !== undefined)?.recoveryMs;
  return {
    keys: [...byKey.values()].map((campaigns) => keyElectionOf(campaigns, events, disturbances, freezes)),
    disturbances,
    freezes,
    checked: events.checked,
    recovery: events.recovery ?? (recoveryMs && recoveryMs * 1e6),
    lease: events.campaigns.reduce((longest, { ttl }) => Math.max(longest, ttl), events.takeover ?? 0),
    end: events.end,
  };
}
