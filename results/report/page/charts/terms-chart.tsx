import { useCallback, useMemo } from 'preact/hooks';
import { capitalized, count, duration, moment, number } from '../../../render/wording.ts';
import type { ChartedKey, ChartedTerm, Section, Stretch, TermsChart } from '../../content.ts';
import { type Brush, hatch, writeWithin } from './canvas.ts';
import { type Lane, type PointedAt, Track, type Viewing } from './track.tsx';
import { stretchText, viewAround } from './view.ts';

interface TermsViewProps extends Viewing {
  chart: TermsChart;
  keyNames: string[];
  onlyKey?: number;
}

type Words = TermsChart['words'];

const [rowHeight, padding] = [20, 4];
const mostListed = 50;
/** Every bar's name is compared with this many others while the chart is dragged. */
const namesCompared = 200;

/** One key's part of the chart. It has a heading, with the key's name and its gaps, unless its rows can bear that name. */
interface KeyBlock extends ChartedKey {
  top: number;
  rowsTop: number;
  height: number;
}

const hasHeading = ({ rows, gaps }: ChartedKey): boolean => rows[0] !== '' || gaps.length > 0;

/** Of too many keys, those with an overlap come first. */
function blocksOf({ keys }: TermsChart, onlyKey?: number): KeyBlock[] {
  let top = 0;
  return keys
    .filter(({ key }) => key === (onlyKey ?? key))
    .sort((a, b) => Math.sign(b.overlaps.length) - Math.sign(a.overlaps.length))
    .slice(0, keys.some(hasHeading) ? 8 : 24)
    .sort((a, b) => a.key - b.key)
    .map((charted) => {
      const [above, below] = hasHeading(charted) ? [rowHeight, 0] : [padding, padding];
      const block = { ...charted, top, rowsTop: top + above, height: above + charted.rows.length * rowHeight + below };
      top += block.height;
      return block;
    });
}

function lanesOf({ rows, top, rowsTop, height }: KeyBlock, keyName: string): Lane[] {
  if (rowsTop === top + padding) return [{ name: keyName, top, height }];
  return [
    { name: keyName, top, height: rowHeight, heading: true },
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
  const { holder, token, wonAt, askedAt = wonAt, endedAt, certainUntil, excused = [] } = term;
  const [left, height] = [x(wonAt), rowHeight - 5];
  context.fillStyle = ink.quiet;
  context.fillRect(x(askedAt), top + rowHeight / 2, left - x(askedAt), 1);
  context.fillStyle = context.strokeStyle = ink.ok;
  context.lineWidth = 1;
  // Each bar ends a pixel early, which parts it from the next.
  context.strokeRect(left + 0.5, top + 3.5, Math.max(0, x(endedAt) - left - 2), height - 1);
  const right = x(certainUntil === undefined ? endedAt : (excused[0]?.from ?? certainUntil)) - 1;
  if (certainUntil !== undefined) context.fillRect(left, top + 3, Math.max(1, right - left), height);
  for (const [at, { to }] of excused.entries())
    context.fillRect(x(to), top + 3, x(excused[at + 1]?.from ?? certainUntil) - x(to), height);
  context.fillStyle = certainUntil === undefined ? ink.text : ink['on-bar'];
  const [room, both] = [right - left, `${holder} · token ${token}`];
  const fits = token && both.length < room / 3 && context.measureText(both).width < room - 8;
  writeWithin(brush, fits ? both : holder, [left, right], top + rowHeight / 2 + 1, names);
}

/** Red stripes where two held a key at once. */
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
  for (const overlap of block.overlaps.filter(inView)) drawOverlap(brush, overlap, block);
  for (const term of block.terms) {
    const { from, to } = stretchOf(term);
    if (inView({ from: term.askedAt ?? from, to })) drawTerm(brush, term, block.rowsTop + term.row * rowHeight, names);
  }
}

const overlapText = ({ holders, anomaly }: ChartedKey['overlaps'][number], { held }: Words): string =>
  `${holders.join(' and ')} both ${held}${anomaly ? ` (${anomaly})` : ''}`;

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
            : `${words.held} from ${stretchText({ from: wonAt, to })}`,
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

/** The chart's overlaps and its longest gaps as text, which a keyboard can reach. */
function OverlapsAndGaps({ blocks, chart: { words }, ...props }: TermsViewProps & { blocks: KeyBlock[] }) {
  const overlaps = blocks.flatMap((block) =>
    block.overlaps.map((one) => ({ ...one, text: overlapText(one, words), block })),
  );
  const gaps = blocks.flatMap((block) => block.gaps.map((gap) => ({ ...gap, text: `no ${words.holder}`, block })));
  const all = [...overlaps, ...gaps.sort((a, b) => b.to - b.from - (a.to - a.from))];
  if (all.length === 0) return null;
  return (
    <details class="overlaps-and-gaps">
      <summary>
        {count(overlaps.length, 'overlap')}
        {gaps.length > 0 && ` and ${count(gaps.length, 'gap')} with no ${words.holder}`}
      </summary>
      <ul>
        {all.slice(0, mostListed).map(({ block: { key, terms }, text, from, to }) => {
          const term = terms.find(({ wonAt }) => wonAt >= from) ?? terms.at(-1);
          const show = (): void => {
            props.onView(viewAround(props.section, (from + to) / 2, 3 * (to - from)));
            if (term) props.onSelect(term.operation);
          };
          return (
            <li>
              <b>{props.keyNames[key]}</b>: {text}, <button onClick={show}>{stretchText({ from, to })}</button>
            </li>
          );
        })}
        {all.length > mostListed && <li class="quiet">… and {number(all.length - mostListed)} more</li>}
      </ul>
    </details>
  );
}

/** What the chart's marks mean, of those that it has. */
export const legendOf = ({ keys, words }: TermsChart, { faults }: Section) => ({
  waiting: keys.some(({ terms }) => terms[0]?.askedAt !== undefined) && 'waiting',
  certain: words.held,
  believed: words.uncertain,
  gap: keys.some(({ gaps }) => gaps.length > 0) && `no ${words.holder}`,
  overlap: keys.some(({ overlaps }) => overlaps.length > 0) && `two ${words.holder}s`,
  fault: faults.length > 0 && 'fault',
});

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
    if (overlap) return { details: `${overlapText(overlap, words)}, ${stretchText(overlap)}` };
    return gap && { details: `No ${words.holder} from ${stretchText(gap)}` };
  };
  const lanes = blocks.flatMap((block) => lanesOf(block, keyNames[block.key]));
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
