import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { outcomes } from '../../timeline/columns.ts';
import type { Section, Stretch } from '../../content.ts';
import { type Filter, passes, rowsIn } from './filter.ts';
import { narrowedTo } from './narrowing.ts';
import { OperationDetails, OperationTable, outcomeWords } from './operation-table.tsx';
import { OperationsChart } from './operations-chart.tsx';
import type { Operations } from '../chunks.ts';
import { EpisodeSummary } from '../episode-grid.tsx';
import { useChoice } from '../place.ts';
import { linkTo, type Route } from '../route.ts';
import { legendOf, TermsView } from './terms-chart.tsx';
import { moved, placeText, viewAround } from './view.ts';

interface ExplorerProps {
  run: number;
  section: Section;
  operations: Operations;
  route: Route;
}

/** A longer list would freeze the page. */
const mostListed = 1000;

function Choice(props: { label: string; names: string[]; chosen?: number; onChoose(this: void, n?: number): void }) {
  const { label, names, chosen, onChoose } = props;
  const listed = [
    -1,
    ...names.slice(0, mostListed).keys(),
    ...(chosen !== undefined && chosen >= mostListed ? [chosen] : []),
  ];
  const options = useMemo(() => listed.map((n) => <option value={n}>{names[n] ?? 'all'}</option>), [chosen]);
  return (
    <label>
      {label}{' '}
      <select
        aria-label={label}
        value={chosen ?? -1}
        onChange={({ currentTarget: { value } }) => onChoose(value === '-1' ? undefined : Number(value))}
      >
        {options}
        {names.length > mostListed && <option disabled>… select an operation to reach the others</option>}
      </select>
    </label>
  );
}

function ChartTitle({ title, legend }: { title: string; legend: Record<string, string | false> }) {
  return (
    <div class="toolbar">
      <h3>{title}</h3>
      <span class="pushed" />
      {Object.entries(legend).map(
        ([kind, meaning]) =>
          meaning && (
            <span class="quiet">
              <i class={`swatch ${kind}`} />
              {meaning}
            </span>
          ),
      )}
    </div>
  );
}

/** What the charts and the table share. Without a `view` they show all that the filter's key has. */
interface Showing {
  filter: Filter;
  view?: Stretch;
  selected: number;
}

function showingEpisode({ section, operations }: ExplorerProps, episode?: number): Showing | undefined {
  const key = operations.keys.indexOf(section.episodes?.all[episode ?? -1]?.key as string);
  return key < 0 ? undefined : { filter: { key }, selected: -1 };
}

/** What shows the episode, the operation or the violation that the address points to. */
function showingTarget(props: ExplorerProps, filter: Filter): Showing | undefined {
  const { section, operations, route } = props;
  const calls = route.op === undefined ? section.violations[route.violation ?? -1]?.operations : [route.op];
  const targets = (calls ?? []).map((call) => operations.rowOf(call)).filter((row) => row >= 0);
  if (targets.length === 0) return showingEpisode(props, route.episode);
  const from = Math.min(...targets.map((row) => operations.start[row]));
  const to = Math.max(...targets.map((row) => operations.end[row]));
  const [selected, key] = [targets.at(-1)!, operations.key[targets[0]]];
  if (narrowedTo(key, section, operations).episode !== undefined) return { filter: { key }, selected };
  const neighbourhood =
    operations.start[Math.min(selected + 8, operations.rows - 1)] - operations.start[Math.max(selected - 8, 0)];
  const oneKey = route.op === undefined && targets.every((row) => operations.key[row] === key);
  return {
    filter: oneKey ? { key } : passes(operations, selected, filter) ? filter : {},
    view: viewAround(section, (from + to) / 2, Math.max(1.5 * (to - from), neighbourhood)),
    selected,
  };
}

/** Hundreds of episodes at once show nothing, so the timeline starts with the worst or the first. */
function showingAtFirst(props: ExplorerProps): Showing {
  const { violations, episodes } = props.section;
  const episode = violations[0]?.episode ?? episodes?.rows.flatMap(({ cells }) => cells.flat())[0];
  return showingEpisode(props, episode) ?? { filter: {}, selected: -1 };
}

/** The chart of terms, the timeline and the table, which share one view, one filter and one selection. */
export function Explorer(props: ExplorerProps) {
  const { run, operations, route } = props;
  const element = useRef<HTMLElement>(null);
  const first = useMemo(() => showingAtFirst(props), []);
  const [showing, setShowing] = useChoice(`timeline ${run}`, first);
  // Handlers outlive the render that made them.
  const latest = useRef(showing);
  latest.current = showing;
  const show = (change: Partial<Showing>): void => setShowing((latest.current = { ...latest.current, ...change }));
  const { filter, selected } = showing;
  const { section, clients, episode } = useMemo(() => narrowedTo(filter.key, props.section, operations), [filter.key]);
  const view = showing.view ?? section.whole;
  const onView = (next: Stretch): void => show({ view: next });
  const rows = useMemo(() => rowsIn(operations, view, filter), [view, filter]);
  const ranked = useMemo(() => operations.rank.some((place) => place > 0), []);
  const culprits = useMemo(() => {
    const calls = new Set(section.violations.flatMap((violation) => violation.operations));
    const found = new Set<number>();
    if (calls.size > 0) operations.call.forEach((call, row) => calls.has(call) && found.add(row));
    return found;
  }, []);

  const arriving = useRef(false);
  useLayoutEffect(() => {
    if (!arriving.current) return;
    arriving.current = false;
    element.current!.scrollIntoView();
    element.current!.querySelector('.selection')?.scrollIntoView({ block: 'nearest' });
    element.current!.focus({ preventScroll: true });
  });
  useLayoutEffect(() => {
    const target = route.place ? undefined : showingTarget(props, filter);
    if (!target) return;
    setShowing(target);
    arriving.current = route.op === undefined || !element.current!.contains(document.activeElement);
  }, [route]);

  const onSelect = (call: number): void => {
    show({ selected: operations.rowOf(call) });
    history.replaceState(history.state, '', linkTo({ run, op: call }));
  };
  /** Each episode has a time of its own. */
  const setFilter = (next: Filter): void =>
    show({ filter: next, ...(section.episodes && next.key !== filter.key && { view: undefined }) });
  const choice = (label: string, facet: keyof Filter, names: string[]) => (
    <Choice label={label} names={names} chosen={filter[facet]} onChoose={(n) => setFilter({ ...filter, [facet]: n })} />
  );
  const zoom = (name: string, sign: string, factor: number) => (
    <button aria-label={name} onClick={() => onView(moved(section, view, factor))}>
      {sign}
    </button>
  );
  const { chart } = operations;
  const termsLegend = useMemo(() => chart && legendOf(chart, section, filter.key), [section]);
  const viewing = { section, view, onView, onSelect };
  const listing = { operations, rows, culprits, selected };
  const edge = (at: number): string => placeText(section, Math.round(at), (view.to - view.from) / 100);
  return (
    <section ref={element} tabIndex={-1}>
      <h2>
        Timeline{' '}
        <span class="quiet hint">drag to pan; pinch, double-click or Ctrl + wheel to zoom; keys + − ← → 0</span>
      </h2>
      {section.omissions.map((omission) => (
        <p class="omission">{omission}</p>
      ))}
      <div class="card">
        <div class="toolbar controls">
          {choice('Key', 'key', operations.keys)}
          {choice('Client', 'client', operations.clients)}
          {choice(
            'Outcome',
            'outcome',
            outcomes.map((outcome) => outcomeWords[outcome]),
          )}
          <output class="quiet pushed">
            {edge(view.from)} to {edge(view.to)}
          </output>
          {zoom('Zoom out', '−', 0.5)}
          {zoom('Zoom in', '+', 2)}
          {zoom('Show all', 'Show all', 0)}
        </div>
        {episode !== undefined && <EpisodeSummary run={run} section={section} n={episode} />}
        {chart && chart.keys.length > 0 && (
          <>
            <ChartTitle title={chart.words.title} legend={termsLegend!} />
            <TermsView
              {...viewing}
              chart={chart}
              keyNames={operations.keys}
              onlyKey={filter.key}
              onKey={(key) => setFilter({ key })}
            />
          </>
        )}
        <ChartTitle
          title="Operations by client"
          legend={{
            ...outcomeWords,
            culprit: culprits.size > 0 && 'in a violation',
            order: ranked && "the checker's order (zoom in on one key)",
          }}
        />
        <OperationsChart {...viewing} {...listing} filter={filter} clients={clients} />
        {selected >= 0 && (
          <div class="selection" role="status">
            <OperationDetails section={section} operations={operations} row={selected} />
            <a href={linkTo({ run, op: operations.call[selected] })}>Link to this operation</a>
            {operations.keys.length > 1 && filter.key === undefined && (
              <button onClick={() => setFilter({ ...filter, key: operations.key[selected] })}>Only this key</button>
            )}
          </div>
        )}
        <OperationTable run={run} section={section} {...listing} />
      </div>
    </section>
  );
}
