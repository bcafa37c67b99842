import { useCallback, useMemo } from 'preact/hooks';
import { number } from '../../../render/wording.ts';
import type { Hold, Legend, Stretch } from '../../content.ts';
import { type Brush, drawOverlap, holderLabel, namesToCompare, writeWithin } from './canvas.ts';
import { type Lane, type PointedAt, Track, type Viewing } from './track.tsx';
import { stretchText } from './view.ts';

interface OwnershipChartProps extends Viewing {
  legend: Legend;
  onlyKey?: number;
}

const [rowHeight, padding] = [20, 4];
const mostKeys = 24;

/** A lane for each key, as tall as its overlapping holds need. Of too many keys, those with two owners come first. */
function lanesOf({ keys, holds, overlaps }: Legend, onlyKey?: number): Map<number, Lane> {
  const rows = new Map<number, number>();
  for (const { key, row } of holds) rows.set(key, Math.max(rows.get(key) ?? 0, row + 1));
  const candidates = onlyKey === undefined ? new Set([...overlaps, ...holds].map(({ key }) => key)) : [onlyKey];
  const lanes = new Map<number, Lane>();
  let top = 0;
  for (const key of [...candidates].slice(0, mostKeys).sort((a, b) => a - b)) {
    const height = (rows.get(key) ?? 1) * rowHeight + 2 * padding;
    lanes.set(key, { name: keys[key], top, height });
    top += height;
  }
  return lanes;
}

function HoldDetails({ hold: { owner, token, certain, believed } }: { hold: Hold }) {
  return (
    <>
      <b>{owner}</b>
      {token && `, token ${token}`}
      <p>{certain ? `Certainly held it from ${stretchText(certain)}` : 'Never certainly held it'}</p>
      <p>Believed so from {stretchText(believed)}</p>
    </>
  );
}

/** Who certainly held each key and who believed so, with the times when two did. */
export function OwnershipChart(props: OwnershipChartProps) {
  const { legend, onlyKey, view } = props;
  const lanes = useMemo(() => lanesOf(legend, onlyKey), [onlyKey]);
  const owners = useMemo(() => namesToCompare(legend.holds.map(({ owner }) => owner)), []);
  const topOf = ({ key, row }: Hold): number => lanes.get(key)!.top + padding + row * rowHeight;
  const touching = ({ from, to }: Stretch): Hold[] =>
    legend.holds.filter(
      ({ key, believed, certain = believed }) =>
        lanes.has(key) && believed.from <= to && Math.max(believed.to, certain.to) >= from,
    );

  const draw = useCallback(
    (brush: Brush) => {
      const { context, ink, x } = brush;
      const extent = ({ from, to }: Stretch) => [x(from), Math.max(1, x(to) - x(from) - 1)] as const;
      for (const overlap of legend.overlaps) {
        const lane = lanes.get(overlap.key);
        if (lane) drawOverlap(brush, overlap, lane.top, lane.height);
      }
      for (const hold of touching(view)) {
        const [top, height] = [topOf(hold) + 2, rowHeight - 4];
        const [left, width] = extent(hold.believed);
        context.fillStyle = context.strokeStyle = ink.ok;
        context.lineWidth = 1;
        context.strokeRect(left + 0.5, top + 0.5, width - 1, height - 1);
        const [solidLeft, solid] = extent(hold.certain ?? hold.believed);
        if (hold.certain) context.fillRect(solidLeft, top, solid, height);
        context.fillStyle = hold.certain ? ink['on-bar'] : ink.text;
        const label = holderLabel(brush, hold.owner, hold.token, solid);
        writeWithin(brush, label, [solidLeft, solidLeft + solid], top + height / 2 + 1, owners);
      }
    },
    [lanes, view],
  );

  const find = (at: number, y: number, slack: number): PointedAt | undefined => {
    const inRow = (hold: Hold): boolean => y >= topOf(hold) && y < topOf(hold) + rowHeight;
    const hold =
      touching({ from: at, to: at }).find(inRow) ?? touching({ from: at - slack, to: at + slack }).find(inRow);
    return hold && { call: hold.acquire, details: <HoldDetails hold={hold} /> };
  };
  const hidden = onlyKey === undefined && lanes.size === mostKeys && legend.keys.length > mostKeys;
  return (
    <>
      <Track {...props} label="Owners by key" lanes={[...lanes.values()]} draw={draw} find={find} />
      {hidden && (
        <p class="quiet">
          These are {mostKeys} of {number(legend.keys.length)} keys. Choose a key to see another.
        </p>
      )}
    </>
  );
}
