import type { ResolvedRun } from '../spec/resolve/resolve.ts';
import type { Round } from '../spec/resolve/rounds.ts';

/** One round with one seed. */
export interface Trial {
  round: Round;
  seed: number;
  /** Which of the `--runs` it belongs to, from 0. */
  seedIndex: number;
}

/** The trials of a spec, or its shard's share of them. Each is made only when it is asked for. */
export function* trialsOf({ spec: { seeds, shard }, rounds }: ResolvedRun): Generator<Trial> {
  const { index, count } = shard ?? { index: 1, count: 1 };
  for (let position = index - 1; position < seeds.count * rounds.length; position += count) {
    const seedIndex = Math.floor(position / rounds.length);
    const seed = seeds.order === 'repeat' ? seeds.first : (seeds.first + seedIndex) % 2 ** 32;
    yield { round: rounds[position % rounds.length], seed, seedIndex };
  }
}
