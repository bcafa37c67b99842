import type { EpisodeResult, Episodes } from '../../../checker/judgement.ts';
import { count, number } from '../../render/wording.ts';
import type { EpisodeGrid, ShownEpisode } from '../content.ts';

const endings: Record<string, string> = { one: 'st', two: 'nd', few: 'rd', other: 'th' };
const ordinals = new Intl.PluralRules('en', { type: 'ordinal' });

const messageOf = (nth: number): string => (nth === 0 ? 'start' : `${nth}${endings[ordinals.select(nth)]} request`);

const phaseOf = ({ place }: EpisodeResult): string => place?.phase.replaceAll('-', ' ') ?? '';

function descriptionOf(episode: EpisodeResult): string {
  const { purpose, of, place, faults, variant } = episode;
  const where = place && (place.number === 0 ? `at the start of` : `at the ${messageOf(place.number)} while`);
  const done = [faults.join('+') || 'no fault', where, phaseOf(episode), variant && `(${variant})`];
  const why = {
    'warm-up': 'to warm the clients up',
    learn: "to learn the lock's messages",
    try: '',
    repeat: `to repeat ${of}`,
    confirm: `to confirm ${of} on fresh clients`,
    shorten: `to try ${of} with a shorter fault`,
  };
  return [done.filter(Boolean).join(' '), why[purpose]].filter(Boolean).join(', ');
}

/** An episode that counts is shown as it counts, with what those showed that looked into it. */
function shownEpisodes(all: readonly EpisodeResult[]): ShownEpisode[] {
  return all.map((episode) => {
    const { key, victim, of } = episode;
    const related = [...all.keys()].filter((at) => all[at].of === key || all[at].key === of);
    const attempts = [episode, ...all.filter((other) => other.of === key)];
    const outcome = of === undefined ? episode.finalOutcome : episode.outcome;
    const kinds = [...new Set(attempts.flatMap((attempt) => attempt.kinds))];
    return { key, victim, outcome, kinds, description: descriptionOf(episode), related };
  });
}

const columnOf = ({ faults }: EpisodeResult): string => faults[0] ?? 'none';

/** The grid has the episodes that count. The others are reached from those that they look into. */
export function gridOf({ planned, run, broken, all }: Episodes, onServers: readonly string[] = []): EpisodeGrid {
  const counted = [...all.entries()].filter(([, { purpose }]) => purpose === 'learn' || purpose === 'try');
  const faults = [...new Set(counted.map(([, episode]) => columnOf(episode)))].sort(
    (a, b) =>
      Number(b === 'none') - Number(a === 'none') ||
      Number(onServers.includes(a)) - Number(onServers.includes(b)) ||
      a.localeCompare(b),
  );
  const phases = ['campaigning', 'waiting', 'taking over', 'leading', 'resigning'];
  const rank = (episode: EpisodeResult): number => phases.indexOf(phaseOf(episode)) + 1 || phases.length + 1;
  counted.sort(
    ([, a], [, b]) =>
      rank(a) - rank(b) || phaseOf(a).localeCompare(phaseOf(b)) || (a.place?.number ?? 0) - (b.place?.number ?? 0),
  );
  const rows: EpisodeGrid['rows'] = [];
  for (const [position, episode] of counted) {
    const { place } = episode;
    const [phase, message] = [phaseOf(episode), place ? messageOf(place.number) : 'at no message'];
    if (rows.at(-1)?.phase !== phase || rows.at(-1)?.message !== message)
      rows.push({ phase, message, cells: faults.map(() => []) });
    rows.at(-1)!.words ??= episode.words;
    rows.at(-1)!.cells[faults.indexOf(columnOf(episode))].push(position);
  }
  const summary = `${number(run)} of ${count(planned, 'planned episode')} ran, and ${broken === 0 ? 'none' : number(broken)} broke a guarantee`;
  return { summary, all: shownEpisodes(all), faults, rows };
}
