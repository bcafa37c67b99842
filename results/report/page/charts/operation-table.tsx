import { useMemo, useState } from 'preact/hooks';
import { count, duration, number } from '../../../render/wording.ts';
import { outcomes } from '../../timeline/columns.ts';
import type { Section } from '../../content.ts';
import type { Operations } from '../chunks.ts';
import { linkTo } from '../route.ts';
import { Table } from '../table.tsx';
import { placeText } from './view.ts';

export const outcomeWords = { ok: 'ok', fail: 'refused or failed', info: 'unknown' };

interface Shown {
  section: Section;
  operations: Operations;
}

export function OperationDetails({ section, operations, row }: Shown & { row: number }) {
  const { call, start, end, key, keys, client, clients, rank } = operations;
  const took = section.timed ? `, took ${duration(end[row] - start[row])}` : '';
  return (
    <>
      <code>{operations.text(row)}</code>
      <p>
        Key {keys[key[row]]}, by {clients[client[row]]}
      </p>
      <p>
        Called at {placeText(section, start[row], section.grain)}
        {took}
      </p>
      <p class="quiet">
        Call index {call[row]}, line {operations.line(row)}
        {rank[row] > 0 && `; number ${number(rank[row])} in the checker's order of this key`}
      </p>
    </>
  );
}

interface OperationTableProps extends Shown {
  run: number;
  rows: Uint32Array;
  culprits: ReadonlySet<number>;
  selected: number;
}

const pageLength = 12;

/** The operations in view as text, which is also how a keyboard reaches each of them. */
export function OperationTable({ run, section, operations, rows, culprits, selected }: OperationTableProps) {
  const { call, start, end, key, keys, client, clients, outcome, rank } = operations;
  const ranked = useMemo(() => rank.some((place) => place > 0), []);
  const [byRank, setByRank] = useState(false);
  const sorted = useMemo(
    () => (byRank ? rows.filter((row) => rank[row] > 0).sort((a, b) => key[a] - key[b] || rank[a] - rank[b]) : rows),
    [rows, byRank],
  );
  // A page that the reader turned to holds only until the list or the selection changes.
  const [turned, setTurned] = useState({ sorted, selected: NaN, first: 0 });
  const first =
    turned.sorted === sorted && turned.selected === selected
      ? turned.first
      : Math.max(0, Math.floor(sorted.indexOf(selected) / pageLength) * pageLength);
  const turn = (pages: number): void => setTurned({ sorted, selected, first: first + pages * pageLength });
  const last = Math.min(first + pageLength, sorted.length);
  const shown = sorted.subarray(first, last);
  return (
    <>
      <div class="toolbar">
        <h3 aria-live="polite">{count(rows.length, 'operation')} in view</h3>
        {ranked && (
          <label>
            <input type="checkbox" checked={byRank} onChange={() => setByRank(!byRank)} /> In the checker's order
          </label>
        )}
        <span class="quiet pushed">{last > 0 && `${number(first + 1)} to ${number(last)}`}</span>
        <button disabled={first === 0} onClick={() => turn(-1)}>
          Earlier
        </button>
        <button disabled={last === sorted.length} onClick={() => turn(1)}>
          Later
        </button>
      </div>
      <Table
        name="operations"
        headings={[
          'Call',
          section.timed && 'At',
          section.timed && 'Took',
          'Client',
          'Key',
          'Outcome',
          'Operation',
          ranked && 'Order',
        ]}
        classes={{ Client: 'name', Key: 'name', Operation: 'wide' }}
        keys={shown}
        current={shown.indexOf(selected)}
        rows={Array.from(shown, (row) => [
          <a href={linkTo({ run, op: call[row] })}>{call[row]}</a>,
          placeText(section, start[row], section.grain),
          duration(end[row] - start[row]),
          <span>{clients[client[row]]}</span>,
          <span>{keys[key[row]]}</span>,
          [<i class={`swatch ${outcomes[outcome[row]]}`} />, outcomeWords[outcomes[outcome[row]]]],
          [
            <code>{operations.text(row)}</code>,
            culprits.has(row) && <span class="status broken"> ▼ in a violation</span>,
          ],
          rank[row] > 0 && number(rank[row]),
        ])}
      />
    </>
  );
}
