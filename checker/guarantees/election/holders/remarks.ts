import { number } from '../../../history/counting.ts';
import { type Election, type KeyElection, type Term, termsDuring } from '../terms/terms.ts';
import { coveredTime } from '../terms/time-spans.ts';

/** Fewer cases, or a smaller share of them, are more likely a race. */
const [fewestCases, usualShare] = [2, 0.75];

/**
 * Whether a rival won beside a leader that had found the key free, before its first lease could have run out. Returns
 * nothing if no rival had the time to, or a fault had begun.
 */
function wasJoined(leader: Term, ofKey: KeyElection): boolean | undefined {
  const { client, calledAt, returnedAt: from, certainUntil = from, ttl, lease } = leader;
  const young = { from, to: Math.min(certainUntil, from + 0.9 * ttl) };
  const others = termsDuring(ofKey, young).filter((term) => term !== leader);
  if (others.some((term) => term.return < leader.return)) return undefined;
  const until = others.at(0)?.returnedAt ?? young.to;
  if (ofKey.faults.touching({ from: calledAt - lease, to: until }).length > 0) return undefined;
  if (others.length > 0) return true;
  const rivals = ofKey.waits.touching(young).filter((wait) => wait.client !== client);
  return coveredTime(young, rivals) >= ttl / 2 ? false : undefined;
}

function mayBeShared({ keys, limit, names }: Election): string[] {
  // A program is never tested as one, and in a rollout the versions more likely use two locks.
  if (limit !== 'one-leader' || names.size > 0 || keys.some(({ copies }) => copies.size > 0)) return [];
  const cases = keys.flatMap((ofKey) => ofKey.terms.flatMap((term) => wasJoined(term, ofKey) ?? []));
  const overlaps = cases.filter(Boolean).length;
  if (overlaps < fewestCases || overlaps < usualShare * cases.length) return [];
  return [
    `With no fault at all, a rival won beside ${number(overlaps)} of ${number(cases.length)} new leaders, so this may be ` +
      'a shared lock. Test a semaphore with --set permits=N, a read-write lock with --set modes=read-write, and a ' +
      're-entrant lock with --set reentrant=on.',
  ];
}

function untestedDowngrade({ keys }: Election): string[] {
  const terms = keys.flatMap((ofKey) => ofKey.terms);
  const tried = terms.some(({ mode, reentries }) => reentries.some((inner) => inner.mode !== mode));
  const isUntested = tried && terms.every(({ downgradedAt }) => downgradedAt === undefined);
  return isUntested
    ? ['No downgrade was tested: writers asked to read as well, but none came to resign as a writer and read on.']
    : [];
}

export const remarksOnHolders = (election: Election): string[] => [
  ...mayBeShared(election),
  ...untestedDowngrade(election),
];
