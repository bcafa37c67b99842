import type { DrawnKey, DrawnTerm } from '../../../checker/guarantees/election/terms/drawing.ts';
import { number } from '../../render/wording.ts';
import type { ChartedElection, Stretch } from '../content.ts';
import type { Keys } from '../timeline/keys.ts';
import { RowPacker } from './rows.ts';

const mostTerms = 20_000;
/** A key with more leaders than this, as a log of many pods has, gets shared rows. */
const mostRows = 12;

const endings: Record<DrawnTerm['ending'], string> = {
  resigned: 'resigned',
  lost: 'learned that it had lost the lead',
  crashed: 'crashed',
  stopped: 'stopped leading',
  unlogged: 'had logged no end, and another node became the leader',
  open: 'had not ended when the history did',
};

function rowsOf(terms: readonly DrawnTerm[]): { rows: string[]; rowOfTerm: number[] } {
  const clients = [...new Set(terms.map(({ client }) => client))];
  if (clients.length <= mostRows) {
    clients.sort(new Intl.Collator('en', { numeric: true }).compare);
    return { rows: clients, rowOfTerm: terms.map(({ client }) => clients.indexOf(client)) };
  }
  const packer = new RowPacker(mostRows);
  const rowOfTerm = terms.map(({ wonAt, endedAt }) => packer.place(wonAt, endedAt));
  return { rows: Array.from(new Set(rowOfTerm), () => ''), rowOfTerm };
}

/** The chart of terms. Past `mostTerms` it is a sample, with every term that a violation or a finding names. */
export function chartTerms(
  drawn: readonly DrawnKey[],
  keys: Keys,
  named: ReadonlySet<number>,
): { elections: ChartedElection[]; omissions: string[] } {
  const total = drawn.reduce((sum, { terms }) => sum + terms.length, 0);
  const stride = Math.max(1, Math.ceil(total / mostTerms));
  let seen = 0;
  const longest = <Span extends Stretch>(spans: readonly Span[]): Span[] =>
    spans.toSorted((a, b) => b.to - b.from - (a.to - a.from)).slice(0, Math.ceil(spans.length / stride));

  const elections = drawn.map(({ key, terms, overlaps, gaps }): ChartedElection => {
    const kept = terms.filter(({ operation }) => seen++ % stride === 0 || named.has(operation));
    const { rows, rowOfTerm } = rowsOf(kept);
    return {
      key: keys.numberOf(key),
      rows,
      terms: kept.map(({ owner: _owner, wonAt, endedAt, ending, ...term }, at) => {
        return { ...term, row: rowOfTerm[at], from: wonAt, to: endedAt, ending: endings[ending] };
      }),
      overlaps: longest(overlaps).map(({ from, to, clients, anomaly }) => {
        return { from, to, text: `${clients.join(' and ')} both led (${anomaly})` };
      }),
      gaps: longest(gaps),
    };
  });
  const omission = `The chart of terms shows one in ${stride} of ${number(total)} terms, every term of a violation, and the longest overlaps and gaps.`;
  return { elections: elections.sort((a, b) => a.key - b.key), omissions: stride > 1 ? [omission] : [] };
}
