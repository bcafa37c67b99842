import type { HeldTerm, Terms } from '../../../checker/terms.ts';
import { number } from '../../render/wording.ts';
import type { ChartedKey, Stretch, TermsChart } from '../content.ts';
import type { Keys } from '../timeline/keys.ts';
import { RowPacker } from './rows.ts';

const mostTerms = 20_000;
/** A key with more holders than its permits and this many, as a log of many pods has, gets shared rows. */
const spareRows = 11;

export const lastTimeOf = ({ endedAt, certainUntil = endedAt }: HeldTerm): number => Math.max(endedAt, certainUntil);

/** Such as `led`, or `held it to read`. */
export const heldText = ({ certainUntil, mode }: Omit<HeldTerm, 'operations'>, words: Terms['words']): string =>
  certainUntil === undefined ? words.neverHeld : words.held + (mode ? ` to ${mode}` : '');

/** What is wrong where these terms, or some like them, overlap. */
export function overlapName(
  terms: readonly Pick<HeldTerm, 'mode'>[],
  { words, permits }: Pick<Terms, 'words' | 'permits'>,
): string {
  if (terms.some(({ mode }) => mode === 'write')) return 'a writer not alone';
  return permits === undefined ? `two ${words.holder}s` : `more than ${number(permits)} ${words.holder}s`;
}

/** The parts of a term in which its holder certainly held the key, and was not excused. */
export function certainParts({ wonAt, certainUntil, excused = [] }: Omit<HeldTerm, 'operations'>): Stretch[] {
  if (certainUntil === undefined) return [];
  return [wonAt, ...excused.map(({ to }) => to)].map((from, at) => ({ from, to: excused[at]?.from ?? certainUntil }));
}

function holdingOf(terms: readonly HeldTerm[]): ChartedKey['holding'] {
  const changes = terms
    .flatMap(certainParts)
    .flatMap(({ from, to }) => [
      { at: from, by: 1 },
      { at: to, by: -1 },
    ])
    .sort((a, b) => a.at - b.at);
  let holders = 0;
  return changes.flatMap(({ at: from, by }, nth) => {
    holders += by;
    const to = changes[nth + 1]?.at;
    return holders > 0 && to > from ? { from, to, holders } : [];
  });
}

function rowsOf(
  terms: readonly HeldTerm[],
  { holdersRecur, permits = 1 }: Terms,
): { rows: string[]; rowOfTerm: number[] } {
  const mostRows = permits + spareRows;
  const holders = [...new Set(terms.map(({ holder }) => holder))];
  if (holdersRecur && holders.length <= mostRows) {
    holders.sort(new Intl.Collator('en', { numeric: true }).compare);
    return { rows: holders, rowOfTerm: terms.map(({ holder }) => holders.indexOf(holder)) };
  }
  const packer = new RowPacker(mostRows);
  const rowOfTerm = terms.map((term) => packer.place(term.wonAt, lastTimeOf(term)));
  return { rows: Array.from(new Set([0, ...rowOfTerm]), () => ''), rowOfTerm };
}

/** Past `mostTerms` the chart is a sample, with every term that a violation or a finding names. */
export function chartOf(whole: Terms, keys: Keys, named: ReadonlySet<number>): TermsChart {
  const { keys: all, words, permits } = whole;
  const total = all.reduce((sum, { terms }) => sum + terms.length, 0);
  const stride = Math.max(1, Math.ceil(total / mostTerms));
  let seen = 0;
  const longest = <Span extends Stretch>(spans: readonly Span[]): Span[] =>
    spans.toSorted((a, b) => b.to - b.from - (a.to - a.from)).slice(0, Math.ceil(spans.length / stride));
  const isNamed = ({ operations }: HeldTerm): boolean => operations.some((call) => named.has(call));

  const charted = all.map(({ key, terms, overlaps, gaps }) => {
    const kept = terms.filter((term) => seen++ % stride === 0 || isNamed(term));
    const namedWins = new Set(kept.filter(isNamed).map(({ wonAt }) => wonAt));
    const { rows, rowOfTerm } = rowsOf(kept, whole);
    return {
      key: keys.numberOf(key),
      rows,
      terms: kept.map(({ operations, ...term }, at) => ({ ...term, operation: operations[0], row: rowOfTerm[at] })),
      overlaps: [...new Set([...longest(overlaps), ...overlaps.filter(({ from }) => namedWins.has(from))])],
      gaps: longest(gaps),
      totals: { overlaps: overlaps.length, gaps: gaps.length },
      holding: permits !== undefined && stride === 1 ? holdingOf(terms) : undefined,
    };
  });
  const omission = `The chart of ${words.holder}s shows one in ${stride} of ${number(total)} terms, every term of a violation, and the longest overlaps and gaps.`;
  return { keys: charted.sort((a, b) => a.key - b.key), words, permits, omissions: stride > 1 ? [omission] : [] };
}
