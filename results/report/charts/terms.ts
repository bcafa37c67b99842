import type { HeldTerm, Terms } from '../../../checker/terms.ts';
import { number } from '../../render/wording.ts';
import type { Stretch, TermsChart } from '../content.ts';
import type { Keys } from '../timeline/keys.ts';
import { RowPacker } from './rows.ts';

const mostTerms = 20_000;
/** A key with more holders than this, as a log of many pods has, gets shared rows. */
const mostRows = 12;

export const lastTimeOf = ({ endedAt, certainUntil = endedAt }: HeldTerm): number => Math.max(endedAt, certainUntil);

function rowsOf(terms: readonly HeldTerm[], holdersRecur: boolean): { rows: string[]; rowOfTerm: number[] } {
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
export function chartOf({ keys: all, holdersRecur, words }: Terms, keys: Keys, named: ReadonlySet<number>): TermsChart {
  const total = all.reduce((sum, { terms }) => sum + terms.length, 0);
  const stride = Math.max(1, Math.ceil(total / mostTerms));
  let seen = 0;
  const longest = <Span extends Stretch>(spans: readonly Span[]): Span[] =>
    spans.toSorted((a, b) => b.to - b.from - (a.to - a.from)).slice(0, Math.ceil(spans.length / stride));
  const isNamed = ({ operations }: HeldTerm): boolean => operations.some((call) => named.has(call));

  const charted = all.map(({ key, terms, overlaps, gaps }) => {
    const kept = terms.filter((term) => seen++ % stride === 0 || isNamed(term));
    const namedWins = new Set(kept.filter(isNamed).map(({ wonAt }) => wonAt));
    const { rows, rowOfTerm } = rowsOf(kept, holdersRecur);
    return {
      key: keys.numberOf(key),
      rows,
      terms: kept.map(({ operations, ...term }, at) => ({ ...term, operation: operations[0], row: rowOfTerm[at] })),
      overlaps: [...new Set([...longest(overlaps), ...overlaps.filter(({ from }) => namedWins.has(from))])],
      gaps: longest(gaps),
    };
  });
  const omission = `The chart of ${words.holder}s shows one in ${stride} of ${number(total)} terms, every term of a violation, and the longest overlaps and gaps.`;
  return { keys: charted.sort((a, b) => a.key - b.key), words, omissions: stride > 1 ? [omission] : [] };
}
