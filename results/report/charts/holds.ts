import type { Grant, HeldGrant, Interval } from '../../../checker/guarantees/ownership/grants/grants.ts';
import type { Moment } from '../../../checker/guarantees/ownership/grants/timeline.ts';
import { equal } from '../../../checker/history/values.ts';
import { number } from '../../render/wording.ts';
import type { Hold, Legend, Stretch } from '../content.ts';
import type { Keys } from '../timeline/keys.ts';
import { RowPacker } from './rows.ts';

/** Leases that end between the same two events have one position, and differ only in time. */
export const inOrder = (a: Moment, b: Moment): number => a.position - b.position || a.time - b.time;

/** When a grant was certainly held beside another owner's. The grants come key by key, in the order of their starts. */
export function overlapsOf(grants: readonly Grant[]): (Interval & { grant: Grant })[] {
  const overlaps: ReturnType<typeof overlapsOf> = [];
  // The hold that ends last, and the one that ends last among the other owners'. Any rival is outlasted by one of them.
  let longest: HeldGrant[] = [];
  for (const grant of grants.filter((candidate): candidate is HeldGrant => !!candidate.certain)) {
    const { from, until } = grant.certain;
    const open = longest.filter((other) => equal(other.key, grant.key) && inOrder(other.certain.until, from) > 0);
    const end = open.find(({ owner }) => owner !== grant.owner)?.certain.until;
    if (end) overlaps.push({ from, until: inOrder(end, until) < 0 ? end : until, grant });
    const [last, ...others] = [...open, grant].sort((a, b) => inOrder(b.certain.until, a.certain.until));
    longest = [last, ...others.filter(({ owner }) => owner !== last.owner).slice(0, 1)];
  }
  return overlaps;
}

export const concerns = ({ acquire, work, release }: Grant, calls: ReadonlySet<number>): boolean =>
  calls.has(acquire.call) || work.some(({ call }) => calls.has(call)) || (!!release && calls.has(release.call));

const mostHolds = 20_000;
const mostRows = 6;

/** The ownership chart. Past `mostHolds` it is a sample, with every grant that a violation or a finding names. */
export function holdsOf(
  grants: readonly Grant[],
  keys: Keys,
  named: ReadonlySet<number>,
): Pick<Legend, 'holds' | 'overlaps'> & { omissions: string[] } {
  const stretch = ({ from, until }: Interval): Stretch => ({ from: from.time, to: until.time });
  const stride = Math.ceil(grants.length / mostHolds);
  const kept = new Set(grants.filter((grant, i) => i % stride === 0 || concerns(grant, named)));

  const rows = keys.names.map(() => new RowPacker(mostRows));
  const holds = [...kept].map(({ owner, token, acquire, believed, certain, ...grant }): Hold => {
    const key = keys.numberOf(grant.key);
    const until = Math.max(believed.until.position, certain?.until.position ?? 0);
    const row = rows[key].place(believed.from.position, until);
    return {
      key,
      row,
      owner,
      token,
      acquire: acquire.call,
      believed: stretch(believed),
      certain: certain && stretch(certain),
    };
  });
  const overlaps = overlapsOf(grants)
    .filter(({ grant }) => kept.has(grant))
    .map((overlap) => ({ ...stretch(overlap), key: keys.numberOf(overlap.grant.key) }));
  const omission = `The ownership chart shows ${number(kept.size)} of ${number(grants.length)} grants: one in ${stride}, and every grant of a violation.`;
  return { holds, overlaps, omissions: stride > 1 ? [omission] : [] };
}
