import type { SuiteRecord } from '../store/run-record.ts';

type Shard = Pick<SuiteRecord, 'shard' | 'seed' | 'seedGiven'>;

/**
 * What is missing among the shards of one request. Those with a common seed belong together. Those that each drew a
 * seed of their own cannot be told apart, so there must be equally many of each.
 */
export function missingShards(shards: readonly Shard[]): string[] {
  const { count } = shards[0].shard;
  const indexes = Array.from({ length: count }, (_, at) => at + 1);
  const timesOf = (index: number, among: readonly Shard[]) => among.filter(({ shard }) => shard.index === index).length;
  const isCommon = ({ seed, seedGiven, shard }: Shard): boolean =>
    seedGiven || shards.some((other) => other.seed === seed && other.shard.index !== shard.index);
  const seeds = new Set(shards.flatMap((one) => (one.seed !== undefined && isCommon(one) ? one.seed : [])));
  // A shard whose seed is not known made no run, so it fits in anywhere.
  const idle = shards.filter(({ seed }) => seed === undefined);
  const drawn = shards.filter(({ seed }) => seed !== undefined && !seeds.has(seed));
  const expected = Math.max(Number(seeds.size === 0), ...indexes.map((index) => timesOf(index, drawn)));
  const named = seeds.size + expected > 1;
  return indexes.flatMap((index) => {
    if (timesOf(index, idle) > 0) return [];
    const lacking = [...seeds].filter((seed) => !shards.some((one) => one.seed === seed && one.shard.index === index));
    const shard = `shard ${index}/${count}`;
    return [
      ...lacking.map((seed) => (named ? `${shard} of seed ${seed}` : shard)),
      ...(timesOf(index, drawn) < expected ? [named ? `${shard} of a suite without --seed` : shard] : []),
    ];
  });
}
