import { useCallback, useMemo } from 'preact/hooks';
import { count, duration, moment, number } from '../../../render/wording.ts';
import type { ChartedElection, ChartedTerm, Legend, Stretch } from '../../content.ts';
import { type Brush, drawOverlap, holderLabel, namesToCompare, writeWithin } from './canvas.ts';
import { type Lane, type PointedAt, Track, type Viewing } from './track.tsx';
import { stretchText, viewAround } from './view.ts';

interface TermsChartProps extends Viewing {
  legend: Legend;
  onlyKey?: number;
}

const rowHeight = 20;
const mostKeys = 8;
const mostListed = 50;

/** One key's part of the chart: a lane with its name and its gaps, then a lane for each row of terms. */
interface KeyBlock {
  election: ChartedElection;
  top: number;
  height: number;
}

/** Of too many keys, those with two leaders come first. */
function blocksOf({ elections }: Legend, onlyKey?: number): KeyBlock[] {
  let bottom = 0;
  return elections
    .filter(({ key }) => key === (onlyKey ?? key))
    .sort((a, b) => Math.sign(b.overlaps.length) - Math.sign(a.overlaps.length))
    .slice(0, mostKeys)
    .sort((a, b) => a.key - b.key)
    .map((election) => {
      const block = { election, top: bottom, height: (1 + election.rows.length) * rowHeight };
      bottom += block.height;
      return block;
    });
}

const lanesOf = ({ election, top }: KeyBlock, { keys }: Legend): Lane[] => [
  { name: keys[election.key], top, height: rowHeight, heading: true },
  ...election.rows.map((name, row) => ({
    name,
    client: name || undefined,
    top: top + (1 + row) * rowHeight,
    height: rowHeight,
  })),
];

function drawTerm(brush: Brush, term: ChartedTerm, top: number, names: readonly string[]): void {
  const { context, ink, x } = brush;
  const { client, token, campaignedAt, from, to, certainUntil = from, excusedFrom = Infinity } = term;
  const [left, height] = [x(from), rowHeight - 6];
  context.fillStyle = ink.quiet;
  context.fillRect(x(campaignedAt), top + rowHeight / 2, left - x(campaignedAt), 1);
  context.fillStyle = context.strokeStyle = ink.ok;
  context.lineWidth = 1;
  context.strokeRect(left + 0.5, top + 3.5, Math.max(0, x(to) - left - 1), height - 1);
  const solidUntil = x(Math.min(certainUntil, excusedFrom));
  context.fillRect(left, top + 3, Math.max(1, solidUntil - left), height);
  context.fillStyle = ink['on-bar'];
  writeWithin(
    brush,
    holderLabel(brush, client, token, solidUntil - left),
    [left, solidUntil],
    top + rowHeight / 2 + 1,
    names,
  );
}

function drawBlock(brush: Brush, { election, top, height }: KeyBlock, view: Stretch, names: readonly string[]): void {
  const { context, ink, x } = brush;
  const inView = ({ from, to }: Stretch): boolean => from <= view.to && to >= view.from;
  for (const { from, to } of election.gaps.filter(inView)) {
    context.fillStyle = ink.info;
    context.fillRect(x(from), top + 4, Math.max(1, x(to) - x(from)), rowHeight - 7);
    context.fillStyle = ink.text;
    if (x(to) - x(from) > 60)
      writeWithin(brush, `no leader, ${duration(to - from)}`, [x(from), x(to)], top + rowHeight / 2 + 1);
  }
  for (const overlap of election.overlaps.filter(inView)) drawOverlap(brush, overlap, top, height);
  for (const term of election.terms) {
    if (inView({ from: term.campaignedAt, to: term.to }))
      drawTerm(brush, term, top + (1 + term.row) * rowHeight, names);
  }
}

function TermDetails({ term }: { term: ChartedTerm }) {
  const { client, token, campaignedAt, from, certainUntil, excusedFrom, ending } = term;
  return (
    <>
      <b>{client}</b>
      {token && `, token ${token}`}
      {campaignedAt < from && <p>Waited for {duration(from - campaignedAt)}</p>}
      <p>
        {certainUntil === undefined ? 'Never said that it led' : `Led from ${stretchText({ from, to: certainUntil })}`}
      </p>
      {excusedFrom !== undefined && <p>Excused from {moment(excusedFrom)}, because it was frozen</p>}
      <p>
        At {moment(term.to)} it {ending}
      </p>
    </>
  );
}

/** The chart's overlaps and its longest gaps as text, which a keyboard can reach. */
function OverlapsAndGaps({ section, onView, onSelect, legend, blocks }: TermsChartProps & { blocks: KeyBlock[] }) {
  const elections = blocks.map(({ election }) => election);
  const overlaps = elections.flatMap((election) => election.overlaps.map((overlap) => ({ ...overlap, election })));
  const gaps = elections.flatMap((election) => election.gaps.map((gap) => ({ ...gap, text: 'no leader', election })));
  gaps.sort((a, b) => b.to - b.from - (a.to - a.from));
  const all = [...overlaps, ...gaps];
  if (all.length === 0) return null;
  return (
    <details class="overlaps-and-gaps">
      <summary>
        {count(overlaps.length, 'overlap')} and {count(gaps.length, 'gap')} without a leader
      </summary>
      <ul>
        {all.slice(0, mostListed).map(({ election, text, ...stretch }) => {
          const term = election.terms.find(({ from }) => from >= stretch.from) ?? election.terms.at(-1);
          const show = (): void => {
            onView(viewAround(section, (stretch.from + stretch.to) / 2, 3 * (stretch.to - stretch.from)));
            if (term) onSelect(term.operation);
          };
          return (
            <li>
              <b>{legend.keys[election.key]}</b>: {text}, <button onClick={show}>{stretchText(stretch)}</button>
            </li>
          );
        })}
        {all.length > mostListed && <li class="quiet">… and {number(all.length - mostListed)} more</li>}
      </ul>
    </details>
  );
}

/** Who led each key and when, with the times in which two did or nobody did, and the faults on each client. */
export function TermsChart(props: TermsChartProps) {
  const { legend, onlyKey, view } = props;
  const blocks = useMemo(() => blocksOf(legend, onlyKey), [onlyKey]);
  const names = useMemo(
    () => namesToCompare(legend.elections.flatMap(({ terms }) => terms.map(({ client }) => client))),
    [],
  );
  const list = useMemo(() => <OverlapsAndGaps {...props} blocks={blocks} />, [blocks]);
  const draw = useCallback(
    (brush: Brush) => blocks.forEach((block) => drawBlock(brush, block, view, names)),
    [blocks, view],
  );

  const find = (at: number, y: number, slack: number): PointedAt | undefined => {
    const block = blocks.findLast(({ top }) => top <= y);
    if (!block) return undefined;
    const { terms, overlaps, gaps } = block.election;
    const row = Math.floor((y - block.top) / rowHeight) - 1;
    const near = ({ from, to }: Stretch): boolean => from - slack <= at && at <= to + slack;
    const term = terms.find((other) => other.row === row && near(other));
    if (term) return { call: term.operation, details: <TermDetails term={term} /> };
    const [overlap, gap] = [overlaps.find(near), row < 0 ? gaps.find(near) : undefined];
    if (overlap) return { details: `${overlap.text}, ${stretchText(overlap)}` };
    return gap && { details: `No leader from ${stretchText(gap)}` };
  };
  const lanes = blocks.flatMap((block) => lanesOf(block, legend));
  return (
    <>
      <Track {...props} label="Terms by key" lanes={lanes} draw={draw} find={find} />
      {onlyKey === undefined && blocks.length < legend.elections.length && (
        <p class="quiet">
          These are {mostKeys} of {number(legend.elections.length)} keys. Choose a key to see another.
        </p>
      )}
      {list}
    </>
  );
}
