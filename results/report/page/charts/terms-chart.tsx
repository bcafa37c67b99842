import { useCallback, useMemo } from 'preact/hooks';
import { capitalized, count, duration, moment, number } from '../../../render/wording.ts';
import { certainParts, heldText, overlapName } from '../../charts/terms.ts';
import type { ChartedKey, ChartedTerm, Section, Stretch, TermsChart } from '../../content.ts';
import { usePrinting } from '../printing.ts';
import { type Brush, hatch, writeWithin } from './canvas.ts';
import { type Lane, type PointedAt, Track, type Viewing } from './track.tsx';
import { stretchText, viewAround } from './view.ts';

interface TermsViewProps extends Viewing {
  chart: TermsChart;
  keyNames: string[];
  onlyKey?: number;
  onKey(this: void, key: number): void;
}

type Words = TermsChart['words'];

const [rowHeight, countHeight, padding] = [20, 44, 4];
const mostListed = 50;
/** Every bar's name is compared with this many others while the chart is dragged. */
const namesCompared = 200;

/** One key's part of the chart. It has a heading, with the key's name and its gaps, unless its rows can bear that name. */
interface KeyBlock extends ChartedKey {
  top: number;
  rowsTop: number;
  height: number;
}

const hasHeading = ({ rows, gaps, holding }: ChartedKey): boolean => rows[0] !== '' || gaps.length > 0 || !!holding;

const lengthOf = ({ from, to }: Stretch): number => to - from;

/** Of too many keys, those with the longest overlaps come first. */
function blocksOf({ keys }: TermsChart, onlyKey?: number): KeyBlock[] {
  const longest = ({ overlaps }: ChartedKey): number =>
    overlaps.reduce((most, one) => Math.max(most, lengthOf(one)), -1);
  let top = 0;
  return keys
    .filter(({ key }) => key === (onlyKey ?? key))
    .sort((a, b) => longest(b) - longest(a))
    .slice(0, keys.some(hasHeading) ? 8 : 24)
    .sort((a, b) => a.key - b.key)
    .map((charted) => {
      const [above, below] = hasHeading(charted)
        ? [rowHeight + (charted.holding ? countHeight : 0), 0]
        : [padding, padding];
      const block = { ...charted, top, rowsTop: top + above, height: above + charted.rows.length * rowHeight + below };
      top += block.height;
      return block;
    });
}

function lanesOf({ rows, top, rowsTop, height, holding }: KeyBlock, keyName: string, { words }: TermsChart): Lane[] {
  if (rowsTop === top + padding) return [{ name: keyName, top, height }];
  return [
    { name: keyName, top, height: rowHeight, heading: true },
    ...(holding ? [{ name: `${words.holder}s`, top: top + rowHeight, height: countHeight }] : []),
    ...rows.map((name, row) => ({
      name,
      client: name || undefined,
      top: rowsTop + row * rowHeight,
      height: rowHeight,
    })),
  ];
}

const stretchOf = ({ wonAt, endedAt, certainUntil = endedAt }: ChartedTerm): Stretch => ({
  from: wonAt,
  to: Math.max(endedAt, certainUntil),
});

function drawTerm(brush: Brush, term: ChartedTerm, top: number, names: readonly string[]): void {
  const { context, ink, x } = brush;
  const { holder, token, wonAt, askedAt = wonAt, endedAt, certainUntil, mode } = term;
  const [left, height] = [x(wonAt), rowHeight - 5];
  context.fillStyle = ink.quiet;
  context.fillRect(x(askedAt), top + rowHeight / 2, left - x(askedAt), 1);
  context.fillStyle = context.strokeStyle = ink.ok;
  context.lineWidth = 1;
  // Each bar ends a pixel early, which parts it from the next.
  context.strokeRect(left + 0.5, top + 3.5, Math.max(0, x(endedAt) - left - 2), height - 1);
  const parts = certainParts(term);
  context.globalAlpha = mode === 'read' ? 0.3 : 1;
  for (const { from, to } of parts) context.fillRect(x(from), top + 3, Math.max(1, x(to) - x(from) - 1), height);
  context.globalAlpha = 1;
  const right = x(parts[0]?.to ?? endedAt) - 1;
  context.fillStyle = certainUntil === undefined || mode === 'read' ? ink.text : ink['on-bar'];
  const [room, both] = [right - left, [holder, mode, token && `token ${token}`].filter(Boolean).join(' · ')];
  const fits = both.length < room / 3 && context.measureText(both).width < room - 8;
  writeWithin(brush, fits ? both : holder, [left, right], top + rowHeight / 2 + 1, names);
}

/** How many held a key, against a dashed line at the limit. What rises above it is red. */
function drawHolding(brush: Brush, { holding = [], top }: KeyBlock, permits: number, view: Stretch): void {
  const { context, ink, width, x } = brush;
  const most = holding.reduce((high, { holders }) => Math.max(high, holders), permits + 1);
  const y = (holders: number): number => top + rowHeight + countHeight - (holders / most) * (countHeight - padding);
  for (const { from, to, holders } of holding) {
    if (from > view.to || to < view.from) continue;
    const [left, length] = [x(from), Math.max(1, x(to) - x(from))];
    context.fillStyle = ink.fail;
    context.fillRect(left, y(holders), length, y(0) - y(holders));
    context.fillStyle = ink.broken;
    if (holders > permits) context.fillRect(left, y(holders), length, y(permits) - y(holders));
    context.fillStyle = ink.text;
    writeWithin(brush, String(holders), [left, left + length], y(0) - 6);
  }
  context.fillStyle = ink.text;
  for (let left = 0; left < width; left += 8) context.fillRect(left, Math.round(y(permits)), 4, 1);
}

/** Red stripes where those who held a key may not do so at once. */
function drawOverlap(brush: Brush, { from, to }: Stretch, { top, height }: KeyBlock): void {
  const { context, ink, x } = brush;
  const [left, width] = [x(from), Math.max(2, x(to) - x(from))];
  context.fillStyle = context.strokeStyle = ink.broken;
  context.fillRect(left, top, width, 3);
  context.globalAlpha = 0.4;
  hatch(brush, left, top, width, height);
  context.globalAlpha = 1;
}

function drawBlock(brush: Brush, block: KeyBlock, { view, chart }: TermsViewProps, names: readonly string[]): void {
  const { context, ink, x } = brush;
  const inView = ({ from, to }: Stretch): boolean => from <= view.to && to >= view.from;
  for (const { from, to } of block.gaps.filter(inView)) {
    context.fillStyle = ink.info;
    context.fillRect(x(from), block.top + 4, Math.max(1, x(to) - x(from)), rowHeight - 7);
    context.fillStyle = ink.text;
    const text = `no ${chart.words.holder}, ${duration(to - from)}`;
    if (x(to) - x(from) > 60) writeWithin(brush, text, [x(from), x(to)], block.top + rowHeight / 2 + 1);
  }
  if (block.holding) drawHolding(brush, block, chart.permits!, view);
  for (const overlap of block.overlaps.filter(inView)) drawOverlap(brush, overlap, block);
  for (const term of block.terms) {
    const { from, to } = stretchOf(term);
    if (inView({ from: term.askedAt ?? from, to })) drawTerm(brush, term, block.rowsTop + term.row * rowHeight, names);
  }
}

const overlapText = ({ holders, anomaly }: ChartedKey['overlaps'][number], { held }: Words): string =>
  `${new Intl.ListFormat('en-GB').format(holders)} ${holders.length > 2 ? 'all' : 'both'} ${held}${anomaly ? ` (${anomaly})` : ''}`;

function TermDetails({ term, words }: { term: ChartedTerm; words: Words }) {
  const { holder, token, wonAt, askedAt = wonAt, certainUntil: to, excused, endedAt, ending } = term;
  return (
    <>
      <b>{holder}</b>
      {token && `, token ${token}`}
      {askedAt < wonAt && <p>Waited for {duration(wonAt - askedAt)}</p>}
      <p>
        {capitalized(
          to === undefined
            ? `from ${moment(wonAt)}: ${words.neverHeld}`
            : `${heldText(term, words)} from ${stretchText({ from: wonAt, to })}`,
        )}
      </p>
      {excused?.map((part) => (
        <p>
          Excused from {moment(part.from)} to {moment(part.to)}, because it was frozen
        </p>
      ))}
      <p>
        At {moment(endedAt)} it {ending}
      </p>
    </>
  );
}

/** The longest overlaps and gaps as text, which a keyboard can reach. They are of all keys, charted or not. */
function OverlapsAndGaps({ chart: { keys, words }, onlyKey, ...props }: TermsViewProps & { blocks: KeyBlock[] }) {
  const printing = usePrinting();
  const listed = keys.filter(({ key }) => key === (onlyKey ?? key));
  const overlaps = listed.flatMap((block) =>
    block.overlaps.map((one) => ({ ...one, text: overlapText(one, words), block })),
  );
  const gaps = listed.flatMap((block) => block.gaps.map((gap) => ({ ...gap, text: `no ${words.holder}`, block })));
  const all = [overlaps, gaps].flatMap((spans) => spans.sort((a, b) => lengthOf(b) - lengthOf(a))).slice(0, mostListed);
  if (all.length === 0) return null;
  const total = (kind: 'overlaps' | 'gaps'): number => listed.reduce((sum, { totals }) => sum + totals[kind], 0);
  const unlisted = total('overlaps') + total('gaps') - all.length;
  return (
    <details class="overlaps-and-gaps" open={printing}>
      <summary>
        {count(total('overlaps'), 'overlap')}
        {gaps.length > 0 && ` and ${count(total('gaps'), 'gap')} with no ${words.holder}`}
      </summary>
      <ul>
        {all.map(({ block: { key, terms }, text, from, to }) => {
          const term = terms.find(({ wonAt }) => wonAt >= from) ?? terms.at(-1);
          const show = (): void => {
            if (!props.blocks.some((block) => block.key === key)) props.onKey(key);
            props.onView(viewAround(props.section, (from + to) / 2, 3 * (to - from)));
            if (term) props.onSelect(term.operation);
          };
          return (
            <li>
              <b>{props.keyNames[key]}</b>: {text}, <button onClick={show}>{stretchText({ from, to })}</button>
            </li>
          );
        })}
        {unlisted > 0 && <li class="quiet">… and {number(unlisted)} more</li>}
      </ul>
    </details>
  );
}

/** What the chart's marks mean, of those that it has. */
export function legendOf(chart: TermsChart, { faults }: Section, onlyKey?: number) {
  const { words, permits } = chart;
  const keys = chart.keys.filter(({ key }) => key === (onlyKey ?? key));
  const moded = keys.flatMap(({ terms }) => terms.filter(({ mode }) => mode));
  return {
    waiting: keys.some(({ terms }) => terms[0]?.askedAt !== undefined) && 'waiting',
    certain: moded.length > 0 ? `${words.held} to write, which allows no other` : words.held,
    reading: moded.length > 0 && `${words.held} to read`,
    believed: words.uncertain,
    limit: permits !== undefined && `the limit of ${count(permits, words.holder)}`,
    gap: keys.some(({ gaps }) => gaps.length > 0) && `no ${words.holder}`,
    overlap: keys.some(({ overlaps }) => overlaps.length > 0) && overlapName(moded, chart),
    fault: faults.length > 0 && 'fault',
  };
}

/** Who held each key and when, with the times in which two did or nobody did, and the faults on each client. */
export function TermsView(props: TermsViewProps) {
  const { chart, keyNames, onlyKey, view } = props;
  const { keys, words } = chart;
  const blocks = useMemo(() => blocksOf(chart, onlyKey), [onlyKey]);
  const names = useMemo(
    () => [...new Set(keys.flatMap(({ terms }) => terms.map(({ holder }) => holder)))].slice(0, namesCompared),
    [],
  );
  const list = useMemo(() => <OverlapsAndGaps {...props} blocks={blocks} />, [blocks]);
  const draw = useCallback(
    (brush: Brush) => blocks.forEach((block) => drawBlock(brush, block, props, names)),
    [blocks, view],
  );

  const find = (at: number, y: number, slack: number): PointedAt | undefined => {
    const block = blocks.findLast(({ top }) => top <= y);
    if (!block) return undefined;
    const row = Math.floor((y - block.rowsTop) / rowHeight);
    const within =
      (by: number) =>
      ({ from, to }: Stretch) =>
        from - by <= at && at <= to + by;
    const termWithin = (by: number) => block.terms.find((one) => one.row === row && within(by)(stretchOf(one)));
    const term = termWithin(0) ?? termWithin(slack);
    if (term) return { call: term.operation, details: <TermDetails term={term} words={words} /> };
    const [overlap, gap] = [block.overlaps.find(within(slack)), row < 0 ? block.gaps.find(within(slack)) : undefined];
    const held = block.holding?.find(within(0));
    if (held && !overlap) return { details: `${count(held.holders, words.holder)} from ${stretchText(held)}` };
    if (overlap) return { details: `${overlapText(overlap, words)}, ${stretchText(overlap)}` };
    return gap && { details: `No ${words.holder} from ${stretchText(gap)}` };
  };
  const lanes = blocks.flatMap((block) => lanesOf(block, keyNames[block.key], chart));
  return (
    <>
      <Track {...props} label={words.title} lanes={lanes} draw={draw} find={find} />
      {onlyKey === undefined && blocks.length < keys.length && (
        <p class="quiet">
          These are {blocks.length} of {number(keys.length)} keys. Choose a key to see another.
        </p>
      )}
      {list}
    </>
  );
}
