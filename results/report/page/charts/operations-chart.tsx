import { useCallback, useMemo } from 'preact/hooks';
import { outcomes } from '../../timeline/columns.ts';
import { type Brush, hatch, writeWithin } from './canvas.ts';
import { type ClientLanes, lanesOfClients } from './client-lanes.ts';
import { type Filter, passes } from './filter.ts';
import { OperationDetails } from './operation-table.tsx';
import { type Order, orderOf } from './order.ts';
import type { Operations } from '../chunks.ts';
import { type PointedAt, Track, type Viewing } from './track.tsx';

interface OperationsChartProps extends Viewing {
  operations: Operations;
  /** The rows to draw. */
  rows: Uint32Array;
  filter: Filter;
  /** Those that get a lane, unless the filter has one. */
  clients: number[];
  /** The rows that violations name. */
  culprits: ReadonlySet<number>;
  selected: number;
}

/** Calls narrower than this many pixels are counted, and drawn as a column split by outcome. */
const column = 3;

const inset = ({ laneHeight }: ClientLanes): number => laneHeight * 0.16;

function drawOperations(brush: Brush, { operations, rows }: OperationsChartProps, layout: ClientLanes): void {
  const { context, ink, width, x } = brush;
  const { start, end, outcome } = operations;
  const { laneHeight, lanes, laneOf } = layout;
  const [columns, height] = [Math.ceil(width / column) + 1, laneHeight - 2 * inset(layout)];
  context.strokeStyle = ink.card;
  const tallies = new Uint32Array(lanes.length * columns * outcomes.length);
  for (const row of rows) {
    const [left, right] = [x(start[row]), x(end[row])];
    if (right - left < column) {
      tallies[(laneOf(row) * columns + Math.max(0, Math.floor(left / column))) * outcomes.length + outcome[row]]++;
      continue;
    }
    const [top, kind] = [laneOf(row) * laneHeight + inset(layout), outcomes[outcome[row]]];
    context.fillStyle = ink[kind];
    context.fillRect(left, top, right - left - 1, height);
    // An unknown outcome has a striped end: it may take effect after its return.
    if (kind === 'info' && right - left > 16) hatch(brush, right - 13, top, 12, height);
    context.fillStyle = kind === 'ok' ? ink['on-bar'] : ink.text;
    if (height > 12 && right - left > 32) {
      writeWithin(brush, operations.text(row), [left, right - (kind === 'info' ? 12 : 0)], top + height / 2 + 1);
    }
  }
  for (let cell = 0; cell < lanes.length * columns; cell++) {
    const first = cell * outcomes.length;
    const total = tallies[first] + tallies[first + 1] + tallies[first + 2];
    if (total === 0) continue;
    // Every outcome that occurs gets some of the column, so one failure among thousands still shows.
    const shares = outcomes.map((_, kind) => tallies[first + kind] && tallies[first + kind] / total + 0.2);
    let top = Math.floor(cell / columns) * laneHeight + inset(layout);
    shares.forEach((share, kind) => {
      const part = (height * share) / (shares[0] + shares[1] + shares[2]);
      if (part === 0) return;
      context.fillStyle = ink[outcomes[kind]];
      context.fillRect((cell % columns) * column, top, total > 1 ? column : column - 1, part);
      top += part;
    });
  }
}

function drawOrder(
  { context, ink, width, x }: Brush,
  { view, filter }: OperationsChartProps,
  order: Order,
  layout: ClientLanes,
): void {
  const first = order.moments.findIndex((at) => at >= view.from);
  const last = order.moments.findLastIndex((at) => at <= view.to);
  if (first < 0 || last - first > width / 8 || filter.client !== undefined) return;
  const points = order.rows
    .slice(first, last + 1)
    .map(
      (row, i) => [x(order.moments[first + i]), (layout.laneOf(row) + 1) * layout.laneHeight - inset(layout)] as const,
    );
  context.strokeStyle = context.fillStyle = ink.text;
  context.lineWidth = 1.25;
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.stroke();
  for (const point of points) {
    context.beginPath();
    context.arc(...point, 3, 0, 2 * Math.PI);
    context.fill();
  }
}

function drawMarked(
  { context, ink, x }: Brush,
  { operations, filter, culprits, selected }: OperationsChartProps,
  layout: ClientLanes,
): void {
  for (const row of selected < 0 ? culprits : [...culprits, selected]) {
    if (!passes(operations, row, filter)) continue;
    const [left, right] = [x(operations.start[row]) - 2, x(operations.end[row]) + 2];
    const top = layout.laneOf(row) * layout.laneHeight + 1;
    context.strokeStyle = context.fillStyle = culprits.has(row) && row !== selected ? ink.broken : ink.text;
    context.lineWidth = 2;
    context.strokeRect(left, top + 1, right - left, layout.laneHeight - 3);
    if (!culprits.has(row)) continue;
    const middle = (left + right) / 2;
    context.fillStyle = ink.broken;
    context.fill(new Path2D(`M${middle - 6} ${top - 2}h12l-6 9z`));
  }
}

/** Every call as a bar in its client's lane. */
export function OperationsChart(props: OperationsChartProps) {
  const { section, operations, rows, filter, clients, selected, culprits } = props;
  const layout = useMemo(
    () => lanesOfClients(operations, filter.client === undefined ? clients : [filter.client]),
    [clients, filter.client],
  );
  const ordered = filter.key ?? (operations.keys.length === 1 ? 0 : operations.key[selected]);
  const order = useMemo(() => orderOf(operations, ordered), [ordered]);
  const draw = useCallback(
    (brush: Brush) => {
      drawOperations(brush, props, layout);
      drawOrder(brush, props, order, layout);
      drawMarked(brush, props, layout);
    },
    [rows, selected],
  );

  const find = (at: number, y: number, slack: number): PointedAt | undefined => {
    const lane = Math.floor(y / layout.laneHeight);
    let [best, least] = [-1, Infinity];
    for (const row of rows) {
      if (layout.laneOf(row) !== lane) continue;
      const miss = Math.max(0, operations.start[row] - at, at - operations.end[row]);
      // In a crowd, the operation of a violation is the one that the reader is after.
      const score = miss > slack ? Infinity : culprits.has(row) ? miss - slack : miss;
      if (score < least) [best, least] = [row, score];
    }
    if (best < 0) return undefined;
    return { call: operations.call[best], details: <OperationDetails {...{ section, operations }} row={best} /> };
  };
  return <Track {...props} label="Operations by client" lanes={layout.lanes} draw={draw} find={find} />;
}
