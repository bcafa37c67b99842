import type { Redis } from 'ioredis';

/** The glob pattern for all that starts with `prefix`, whatever characters it has. */
export const startingWith = (prefix: string): string => `${prefix.replace(/[\\*?[\]]/g, '\\$&')}*`;

/** Every key under `prefix`, with its value. */
export async function scan(redis: Redis, prefix: string): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  let cursor = '0';
  do {
    const [next, keys] = await redis.scan(cursor, 'MATCH', startingWith(prefix), 'COUNT', 1000);
    const values = keys.length > 0 ? await redis.mget(keys) : [];
    for (const [at, value] of values.entries()) if (value !== null) found.set(keys[at], value);
    cursor = next;
  } while (cursor !== '0');
  return found;
}
