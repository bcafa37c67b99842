import type { Redis } from 'ioredis';

/** The glob pattern for all that starts with `prefix`, whatever characters it has. */
export const startingWith = (prefix: string): string => `${prefix.replace(/[\\*?[\]]/g, '\\$&')}*`;

/** The keys under `prefix`, a batch at a time. SCAN walks the whole database, and `index` only the run's own keys. */
async function* keysUnder(redis: Redis, prefix: string, index: string | undefined): AsyncIterable<string[]> {
  // No UTF-8 text has the byte 0xff.
  if (index)
    return yield await redis.zrangebylex(index, `[${prefix}`, Buffer.from([...Buffer.from(`(${prefix}`), 0xff]));
  let cursor = '0';
  do {
    const [next, keys] = await redis.scan(cursor, 'MATCH', startingWith(prefix), 'COUNT', 1000);
    yield keys;
    cursor = next;
  } while (cursor !== '0');
}

/** Every key under `prefix`, with its value. */
export async function scan(redis: Redis, prefix: string, index?: string): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for await (const keys of keysUnder(redis, prefix, index)) {
    const values = keys.length > 0 ? await redis.mget(keys) : [];
    for (const [at, value] of values.entries()) if (value !== null) found.set(keys[at], value);
  }
  return found;
}
