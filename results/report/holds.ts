import type { Grant, Interval } from '../../checker/ownership/grants.ts';
import { number, spell } from '../wording.ts';
import type { Hold, Legend, Stretch } from './content.ts';
import type { Keys } from './keys.ts';

/** The moments at which two owners certainly held one key. The grants come key by key, in the order of their starts. */
export function overlapsOf(grants: readonly Grant[]): (Interval & { of: [Grant, Grant] })[] {
  const overlaps: ReturnType<typeof overlapsOf> = [];
  let open: Grant[] = [];
  for (const grant of grants) {
    if (!grant.certain) continue;
    const { from, until } = grant.certain;
    open = open.filter((other) => sameKey(other, grant) && other.certain!.until.position > from.position);
    // One rival is enough to mark the stretch, and a store that grants to everyone would have millions of pairs.
    const rival = open.find(({ owner }) => owner !== grant.owner);
    if (rival) {
      const end = rival.certain!.until;
      overlaps.push({ from, until: end.position < until.position ? end : until, of: [rival, grant] });
    }
    open.push(grant);
    open.sort((a, b) => b.certain!.until.position - a.certain!.until.position);
  }
  return overlaps;
}

const sameKey = (a: Grant, b: Grant): boolean => a.key === b.key || spell(a.key) === spell(b.key);

/** How often a key went to a new owner although the last one had not released it. */
export function takeovers(grants: readonly Grant[]): number {
  return grants.filter((grant, i) => {
    const last = grants[i - 1];
    if (!last || !sameKey(last, grant) || last.owner === grant.owner) return false;
    return !last.release || last.release.call > grant.believed.from.position;
  }).length;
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

  const rowsUntil = keys.names.map((): number[] => []);
  const holds = [...kept].map(({ owner, token, acquire, believed, certain, ...grant }): Hold => {
    const key = keys.numberOf(grant.key);
    const rows = rowsUntil[key];
    const free = rows.findIndex((until) => until <= believed.from.position);
    const row = free >= 0 ? free : Math.min(rows.length, mostRows - 1);
    rows[row] = Math.max(rows[row] ?? 0, believed.until.position, certain?.until.position ?? 0);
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
    .filter(({ of }) => kept.has(of[1]))
    .map((overlap) => ({ ...stretch(overlap), key: keys.numberOf(overlap.of[0].key) }));
  const omission = `The ownership chart shows ${number(kept.size)} of ${number(grants.length)} grants: one in ${stride}, and every grant of a violation.`;
  return { holds, overlaps, omissions: stride > 1 ? [omission] : [] };
}
