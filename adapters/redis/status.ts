import type { Redis } from 'ioredis';
import type { Address, Connection } from '../backend.ts';

/** Puts one question to a server, on a connection of its own. */
export async function ask<Answer>(cluster: Connection, address: Address, question: (redis: Redis) => Promise<Answer>) {
  const { Session } = await import('./session.ts');
  const session = Session.direct(cluster, address);
  try {
    return await session.run(question);
  } finally {
    session.close();
  }
}

export type Info = Record<string, string | undefined>;

export async function info(cluster: Connection, address: Address): Promise<Info> {
  const text = await ask(cluster, address, (redis) => redis.info());
  return Object.fromEntries([...text.matchAll(/^(\w+):(.*)$/gm)].map(([, name, value]) => [name, value]));
}

export const versionIn = ({ redis_version, valkey_version }: Info): string =>
  valkey_version === undefined ? `Redis ${redis_version}` : `Valkey ${valkey_version}`;
