import type { EpisodeGrid, Section, ShownEpisode } from '../content.ts';
import { capitalized, type Status } from '../../render/wording.ts';
import { CrossTable } from './cross-table.tsx';
import { useChoice } from './place.ts';
import { linkTo } from './route.ts';
import { StatusWord } from './verdict.tsx';

const outcomes: Record<ShownEpisode['outcome'], { status: Status; sign: string; word: string }> = {
  passed: { status: 'held', sign: '✓', word: 'passed' },
  broken: { status: 'broken', sign: '✗', word: 'broke a guarantee' },
  doubtful: { status: 'inconclusive', sign: '?', word: 'in doubt, because of a stall' },
  missed: { status: 'untested', sign: '○', word: 'its fault never landed' },
  unfinished: { status: 'untested', sign: '–', word: 'cut short' },
};

const outcomeText = ({ outcome, kinds }: ShownEpisode): string =>
  outcome === 'broken' && kinds.length > 0 ? `broke ${kinds.join(', ')}` : outcomes[outcome].word;

/** Moves the focus among the cells: sideways in their order, and up or down to the nearest of another row. */
function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const from = event.target as HTMLAnchorElement;
  const cells = [...from.closest('table')!.querySelectorAll('a')];
  const ahead = step > 0 ? cells.slice(cells.indexOf(from) + 1) : cells.slice(0, cells.indexOf(from)).reverse();
  if (event.key === 'ArrowLeft' || event.key === 'ArrowRight') return ahead[0]?.focus();
  const row = ahead.find((cell) => cell.closest('tr') !== from.closest('tr'))?.closest('tr');
  const distance = (cell: Element): number => Math.abs(cell.getBoundingClientRect().x - from.getBoundingClientRect().x);
  [...(row?.querySelectorAll('a') ?? [])].sort((a, b) => distance(a) - distance(b))[0]?.focus();
}

/** The lock's messages against the faults, with a cell for each episode. Tab passes it in one step. */
export function EpisodeGridView({ run, grid: { summary, all, faults, rows } }: { run: number; grid: EpisodeGrid }) {
  const drawn = rows.flatMap(({ cells }) => cells.flat());
  const [reached, setReached] = useChoice(`cell ${run}`, drawn[0]);
  const cellOf = (episode: number) => {
    const { status, sign } = outcomes[all[episode].outcome];
    const name = `${all[episode].key}: ${all[episode].description}: ${outcomeText(all[episode])}`;
    return (
      <a
        class={`episode ${status}`}
        href={linkTo({ run, episode })}
        title={name}
        aria-label={name}
        tabIndex={episode === reached ? 0 : -1}
        onFocus={() => setReached(episode)}
        onKeyDown={moveFocus}
      >
        {sign}
      </a>
    );
  };
  const occurring = Object.entries(outcomes).filter(([name]) => drawn.some((at) => all[at].outcome === name));
  return (
    <section>
      <h2>
        Episodes <span class="quiet">{summary}</span>
      </h2>
      <div class="card">
        <div class="toolbar">
          <span class="quiet">
            Each square is an episode, at the message where its first fault began.{' '}
            <span class="hint">It opens its timeline; the arrow keys move among them.</span>
          </span>
          <span class="pushed" />
          {occurring.map(([, { status, sign, word }]) => (
            <span class="quiet">
              <i class={`episode ${status}`}>{sign}</i> {word}
            </span>
          ))}
        </div>
        <CrossTable
          name="episodes"
          corner="The victim's message"
          faults={faults}
          narrowest={38}
          rows={rows.map(({ phase, message, words, cells }) => ({
            group: phase && `While ${phase}`,
            label: [message, words && ' ', words && <code>{words}</code>],
            cells: cells.map((episodes) => episodes.length > 0 && episodes.map(cellOf)),
          }))}
        />
      </div>
    </section>
  );
}

/** What the timeline of one episode shows. The section has only that episode's faults. */
export function EpisodeSummary({ run, section, n }: { run: number; section: Section; n: number }) {
  const { all } = section.episodes!;
  const { key, description, victim, outcome, related } = all[n];
  const stories = [...section.violations.entries()].filter(([, { episode }]) => episode === n);
  return (
    <div class="episode-summary">
      <h3>
        Episode {key}: {description}
      </h3>
      <p>
        <StatusWord status={outcomes[outcome].status} word={`${capitalized(outcomeText(all[n]))}.`} /> The victim was{' '}
        {victim}.
      </p>
      <ul>
        {section.faults.map((fault) => (
          <li class="of-fault">
            {fault.description}
            {fault.landed === false && ' (never landed)'}
          </li>
        ))}
        {stories.map(([story, { headline }]) => (
          <li>
            <a href={linkTo({ run, story })}>{headline}</a>
          </li>
        ))}
        {related.map((episode) => (
          <li class="quiet">
            <a href={linkTo({ run, episode })}>{all[episode].key}</a>: {all[episode].description}:{' '}
            {outcomeText(all[episode])}
          </li>
        ))}
      </ul>
    </div>
  );
}
