import { changes, type Comparison } from '../../compare/comparison.ts';
import { StatusWord } from './verdict.tsx';

/** What changed, with what got worse first. */
export function ComparisonView({ comparison }: { comparison: Comparison }) {
  const { rows } = comparison;
  const mixed = rows.some(({ workload }) => workload !== rows[0].workload);
  const sides = (row: Pick<Comparison, 'before' | 'after'>) =>
    (['before', 'after'] as const).map((side) => (
      <p>
        <span class="label">{side}</span> {row[side]}
      </p>
    ));
  return (
    <section>
      <h2>What changed</h2>
      <ul class="card runs changes">
        <li>
          <span />
          <b>What ran</b>
          {sides(comparison)}
        </li>
        {rows.map((row) => (
          <li>
            <StatusWord {...changes[row.change]} />
            <p>
              <b>{mixed ? `${row.workload}: ${row.subject}` : row.subject}</b> <span class="quiet">{row.note}</span>
            </p>
            {sides(row)}
          </li>
        ))}
      </ul>
    </section>
  );
}
