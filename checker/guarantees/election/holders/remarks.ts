import { number } from '../../../history/counting.ts';
import type { Campaign } from '../terms/campaigns.ts';
import { type Election, faultsOn, type KeyElection, termsDuring } from '../terms/terms.ts';

/** Fewer cases, or a smaller share of them, are more likely a race. */
const [fewestCases, usualShare] = [2, 0.75];

/**
 * Whether a campaign won beside the only leader, before that one's first lease could have run out. Returns nothing if it
 * did not meet one such leader, or a fault had begun. A later rival says less, since a semaphore may be full by then.
 */
function wonBesideLeader(campaign: Campaign, ofKey: KeyElection): boolean | undefined {
  const { client, calledAt, returnedAt, outcome } = campaign;
  const leaders = termsDuring(ofKey, { from: calledAt, to: calledAt });
  if (leaders.length !== 1) return undefined;
  const [leader] = leaders;
  const until = Math.min(leader.certainUntil ?? -Infinity, calledAt + leader.ttl / 2);
  const lately = { from: leader.calledAt - leader.lease, to: Math.min(until, returnedAt) };
  if (until <= calledAt || [client, leader.client].some((one) => faultsOn(ofKey, one, lately).length > 0))
    return undefined;
  const others = termsDuring(ofKey, { from: calledAt, to: Math.min(until, returnedAt) });
  if (others.some(({ call }) => call !== leader.call && call !== campaign.call)) return undefined;
  if (outcome === 'ok' && returnedAt < until) return returnedAt < leader.returnedAt + 0.9 * leader.ttl || undefined;
  // A leader that left at once gave its rival no time to win beside it.
  return until - calledAt >= leader.ttl / 10 ? false : undefined;
}

function mayBeShared({ keys, limit }: Election): string[] {
  if (limit !== 'one-leader') return [];
  const cases = keys.flatMap((ofKey) => ofKey.campaigns.flatMap((campaign) => wonBesideLeader(campaign, ofKey) ?? []));
  const overlaps = cases.filter(Boolean).length;
  if (overlaps < fewestCases || overlaps < usualShare * cases.length) return [];
  return [
    `With no fault at all, ${number(overlaps)} of ${number(cases.length)} rivals won beside the leader, so this may be ` +
      'a shared lock. Test a semaphore with --set permits=N, a read-write lock with --set modes=read-write, and a ' +
      're-entrant lock with --set reentrant=on.',
  ];
}

function untestedDowngrade({ keys }: Election): string[] {
  const terms = keys.flatMap((ofKey) => ofKey.terms);
  const tried = terms.some(({ mode, reentries }) => reentries.some((inner) => inner.mode !== mode));
  const isUntested = tried && terms.every(({ downgradedAt }) => downgradedAt === undefined);
  return isUntested ? ['No downgrade was tested: no writer that asked to read as well was let in.'] : [];
}

export const remarksOnHolders = (election: Election): string[] => [
  ...mayBeShared(election),
  ...untestedDowngrade(election),
];
