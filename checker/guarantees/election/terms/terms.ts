import { faultWindows } from '../../../history/fault-windows.ts';
import { BadHistory, type History } from '../../../history/history.ts';
import { compareTokens } from '../../ownership/grants/token.ts';
import { findSuccessors } from '../holders/successors.ts';
import type { Campaign, ElectorCall } from './campaigns.ts';
import { Disturbances, type Fault, touches } from './disturbances.ts';
import { type ElectionEvents, type KeyEvents, readElection } from './events.ts';
import { type Excuse, Freezes, pipeDelay } from './freezes.ts';
import { lengthOf, SpanIndex, type TimeSpan, uncovered } from './time-spans.ts';
import { type Wait, waitsOf } from './waits.ts';

/** A campaign that won. It begins at `returnedAt`. */
export interface Term extends Campaign {
  /** How long the store may take to pass the key on: the TTL, or the backend's takeover time if that is longer. */
  lease: number;
  lastYes?: ElectorCall;
  /** The `leads` that ended the term, by a no or a throw. */
  no?: ElectorCall;
  /** Until when the application certainly believed that it led. Absent if it never did. */
  certainUntil?: number;
  /** Not so for a program with `work` alone, which is taken to lead for a TTL after each such line. */
  isProof: boolean;
  excuses: Excuse[];
  /** The parts of its certain time that no pause excuses. */
  unexcused: TimeSpan[];
  ending: 'resigned' | 'lost' | 'crashed' | 'open';
  endedAt: number;
  /** The first term that was certainly granted after this one, and took its place. */
  successor?: Term;
}

/** What happened on one key. Its terms are in the order in which they were won. */
export interface KeyElection extends KeyEvents {
  clients: string[];
  /** The faults that touched its clients or the servers. Of an episode, only those of its own time. */
  faults: SpanIndex<Fault>;
  terms: Term[];
  /** The terms by the time from their win to their end. */
  held: SpanIndex<Term>;
  /** The terms that resigned, by the moment at which that returned. */
  resigned: SpanIndex<Term>;
  waits: SpanIndex<Wait>;
}

export interface Election extends Omit<ElectionEvents, 'keys' | 'stalls'> {
  keys: KeyElection[];
  disturbances: Disturbances;
  freezes: Freezes;
  /** The longest lease of any term, which is the best guess for a campaign that has not won. */
  lease: number;
  /** The guarantee that says who may hold a key at once. */
  limit: 'one-leader' | 'holder-limit';
}

type Circumstances = Omit<Election, 'keys'>;

/** Whether the code of its client has `leads`. */
export const isChecked = ({ client }: Campaign, { checked, names }: Circumstances): boolean =>
  checked.has(names.get(client));

export const isExcusedAt = ({ excuses }: Term, time: number): boolean =>
  excuses.some(({ from, to }) => from <= time && time <= to);

/** The first pause that could have cost a term its lease. */
export const freezeOf = ({ excuses }: Term): Fault | undefined => excuses.find(({ isFreeze }) => isFreeze)?.pause;

/** The time for which a client took itself for the leader. */
export const heldTime = ({ returnedAt, endedAt }: Term): TimeSpan => ({ from: returnedAt, to: endedAt });

/** The faults of a key that touched one client, or the servers, in a span. */
export const faultsOn = ({ faults }: KeyElection, client: string, span: TimeSpan): Fault[] =>
  faults.touching(span).filter((fault) => touches(fault, client));

/** The terms that began before a span ended, and ended after it began. */
export const termsDuring = ({ held }: KeyElection, span: TimeSpan): Term[] =>
  held.touching(span).filter(({ returnedAt, endedAt }) => returnedAt < span.to && endedAt > span.from);

/** The application acts on a yes when it gets it, however long ago it asked. */
const believedAt = ({ calledAt, returnedAt }: ElectorCall): number => Math.max(calledAt, returnedAt - pipeDelay);

function termOf(campaign: Campaign, { end: keyEnd, copies }: KeyEvents, circumstances: Circumstances): Term {
  const { takeover, disturbances, freezes } = circumstances;
  const { returnedAt: wonAt, resign, ttl } = campaign;
  const crashedAt = disturbances.crashOf(campaign);
  const checks = campaign.checks.filter(({ call }) => call < (resign?.call ?? Infinity));
  const ended = checks.find(({ outcome }) => outcome !== 'ok');
  const lastYes = checks.findLast(({ call }) => call < (ended?.call ?? Infinity));
  // In the simulation, a crash that a no sets off has the same time as that no.
  const cameFirst = ({ returnedAt, outcome }: ElectorCall) =>
    returnedAt < crashedAt || (returnedAt === crashedAt && outcome === 'fail');
  const no = ended && cameFirst(ended) ? ended : undefined;

  const endings = [
    { ending: 'lost', endedAt: no?.returnedAt ?? Infinity },
    { ending: 'crashed', endedAt: crashedAt },
    { ending: 'resigned', endedAt: resign?.calledAt ?? Infinity },
    { ending: 'open', endedAt: keyEnd },
  ] as const;
  const { ending, endedAt } = endings.reduce((a, b) => (b.endedAt < a.endedAt ? b : a));

  const copy = copies.get(campaign.client);
  const isProof = copy?.hasTerms ?? true;
  // A program acts on nothing that our command tells us, so its yes holds for some moment after the call.
  const yesAt = lastYes && (copy ? lastYes.calledAt : believedAt(lastYes));
  const workedAt = copy?.work.findLast(({ time }) => time <= endedAt)?.time;
  const believedUntil = isChecked(campaign, circumstances) ? ((isProof ? yesAt : workedAt) ?? -Infinity) : Infinity;
  const until = Math.min(believedUntil, endedAt);
  const excuses = freezes.excusesOf(campaign, endedAt);
  // While a holder waits to re-enter, it does no work.
  const idle = [
    ...excuses,
    ...campaign.reentries.map(({ calledAt, returnedAt }) => ({ from: calledAt, to: returnedAt })),
  ];
  const certain = until >= wonAt ? [{ from: wonAt, to: until }] : [];
  return {
    ...campaign,
    ending,
    endedAt: Math.max(wonAt, endedAt),
    lease: Math.max(ttl, takeover ?? 0),
    isProof,
    lastYes,
    no,
    excuses,
    certainUntil: until >= wonAt ? until : undefined,
    // A single yes at the very moment of the win counts, although it has no length.
    unexcused: idle.length === 0 ? certain : certain.flatMap((span) => uncovered(span, idle)),
  };
}

/**
 * A win that returns later may still have been granted earlier, if its reply was slow. It was not if it was asked for
 * later, or has the higher token, or if nothing could have held it up for much of a lease. A win that came of
 * a fault of its client may be false, so it does not show that an untouched leader was replaced.
 */
function grantedAfter(later: Term, term: Term, disturbances: Disturbances): boolean {
  if (later.token && term.token && compareTokens(later.token, term.token) > 0) return true;
  const open = { from: later.calledAt, to: later.returnedAt };
  const wasTouched = ({ client, calledAt }: Term) =>
    disturbances.faults([client], { ...open, from: calledAt }).length > 0;
  if (term.endedAt > open.to && wasTouched(later) && !wasTouched(term)) return false;
  if (later.call > term.return) return true;
  const stalls = disturbances.stalls([later.client], open).filter((stall) => lengthOf(stall) >= later.ttl / 2);
  return ![...disturbances.faults([later.client], open), ...stalls].some(({ from }) => from < term.returnedAt);
}

function keyElectionOf(events: KeyEvents, circumstances: Circumstances): KeyElection {
  const { campaigns, episode, end } = events;
  const { disturbances } = circumstances;
  const terms = campaigns
    .filter(({ outcome }) => outcome === 'ok')
    .sort((a, b) => a.return - b.return)
    .map((campaign) => termOf(campaign, events, circumstances));
  findSuccessors(terms, circumstances.permits, {
    grantedAfter: (later, term) => grantedAfter(later, term, disturbances),
    wasDisturbed: ({ client, returnedAt, lease }, to) =>
      disturbances.faults([client], { from: returnedAt - lease, to }).length > 0,
  });
  const clients = [...new Set([...(episode ? [episode.plan.victim] : []), ...campaigns.map(({ client }) => client)])];
  const from = episode?.beganAt ?? -Infinity;
  const faults = disturbances.faults(clients, { from, to: end }).filter(({ to }) => to > from);
  const resigners = terms.filter(({ resign }) => resign);
  return {
    ...events,
    clients,
    faults: new SpanIndex(faults, (fault) => fault),
    terms,
    held: new SpanIndex(terms, heldTime),
    resigned: new SpanIndex(resigners, ({ resign }) => ({ from: resign!.returnedAt, to: resign!.returnedAt })),
    waits: waitsOf(events, disturbances),
  };
}

/** Throws `BadHistory` at an event that does not belong in an election's history. */
export function electionOf({ operations, marks }: History): Election {
  const { keys, stalls, ...events } = readElection(operations);
  const windows = faultWindows(marks);
  const campaigns = keys.flatMap((ofKey) => ofKey.campaigns);
  const lease = campaigns.reduce((longest, { ttl }) => Math.max(longest, ttl), events.takeover ?? 0);
  const disturbances = new Disturbances(windows, stalls, campaigns, lease);
  const recoveryMs = windows.findLast((window) => window.recoveryMs !== undefined)?.recoveryMs;
  const withMode = campaigns.filter(({ mode }) => mode).length;
  if (withMode > 0 && (withMode < campaigns.length || events.permits > 1)) {
    throw new BadHistory('some campaigns have a mode, so all of them need one, and the lock can have no permits');
  }
  const circumstances: Circumstances = {
    limit: withMode > 0 || events.permits > 1 ? 'holder-limit' : 'one-leader',
    ...events,
    recovery: events.recovery ?? (recoveryMs && recoveryMs * 1e6),
    lease,
    disturbances,
    freezes: new Freezes(keys, disturbances),
  };
  return { ...circumstances, keys: keys.map((ofKey) => keyElectionOf(ofKey, circumstances)) };
}
