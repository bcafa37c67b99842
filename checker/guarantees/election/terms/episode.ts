import type { Operation } from '../../../history/history.ts';
import { bare } from '../../../history/spelling.ts';
import { fieldsOf, isList } from '../../../history/values.ts';
import type { EpisodeResult } from '../../../judgement.ts';
import { bad, fieldOf, textIn } from './fields.ts';

/** What the history says of the episode that a key was used for. */
export interface Episode {
  plan: Omit<EpisodeResult, 'outcome' | 'finalOutcome' | 'words' | 'kinds' | 'stalled'>;
  /** Whether its fault was meant to outlast a lease that the victim held. */
  takeover: boolean;
  /** The earlier episode that its fresh clients went through first. */
  after?: string;
  /** The first words of the request at its place. */
  words?: string;
  clients?: string[];
  /** Of a repeat, the episode that it plays again. */
  repeats?: Episode;
  beganAt: number;
  finished: boolean;
}

export const firstPlayOf = (episode: Episode): Episode => episode.repeats ?? episode;

export function linkRepeats(episodes: readonly Episode[]): void {
  const byKey = new Map<string | undefined, Episode>(episodes.map((episode) => [episode.plan.key, episode]));
  for (const episode of episodes) if (episode.plan.purpose === 'repeat') episode.repeats = byKey.get(episode.plan.of);
}

const purposes = ['warm-up', 'learn', 'try', 'repeat', 'confirm', 'shorten'] as const;

export const namesIn = (operation: Operation): Record<string, string> =>
  Object.fromEntries(
    Object.entries(fieldsOf(fieldOf(operation, 'names'))).map(([client, name]) => [client, bare(name ?? null)]),
  );

export function episodeOf(operation: Operation, beganAt: number): Episode {
  const purpose = purposes.find((known) => known === fieldOf(operation, 'purpose'));
  const [victim, faults] = [textIn(operation, 'victim'), fieldOf(operation, 'faults')];
  if (!purpose || !victim || !isList(faults)) {
    throw bad(operation, `needs a victim, a list of faults, and one of the purposes ${purposes.join(', ')}`);
  }
  const clients = fieldOf(operation, 'clients');
  const { phase, number } = fieldsOf(fieldOf(operation, 'place'));
  return {
    plan: {
      key: bare(operation.key),
      purpose,
      of: textIn(operation, 'of'),
      victim,
      place: typeof phase === 'string' && typeof number === 'number' ? { phase, number } : undefined,
      faults: faults.map(bare).filter((fault) => fault !== 'none'),
      variant: textIn(operation, 'variant') ?? '',
    },
    takeover: fieldOf(operation, 'takeover') === true,
    after: textIn(operation, 'after'),
    clients: isList(clients) ? clients.map(bare) : undefined,
    beganAt,
    finished: false,
  };
}

/** Takes a `sent` event of the episode's key. */
export function noteWordsAtPlace(episode: Episode, sent: Operation): void {
  const { client, phase, number } = fieldsOf(sent.input);
  const { victim, place } = episode.plan;
  if (client === victim && place && phase === place.phase && number === place.number)
    episode.words ??= textIn(sent, 'words');
}
