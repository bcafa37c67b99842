import type { Token } from '../adapters/contract.ts';
import { methodsOf } from './operations.ts';
import type { Caller } from './client.ts';

/** A lease, as its owner knows it. */
export interface OwnedLease {
  key: string;
  owner: string;
  ttlMs: number;
  token?: number | string;
}

/** JSON has no bigint, and its readers round large numbers, so those are recorded as strings of digits. */
export function recordable(token: Token): number | string {
  if (typeof token !== 'bigint') return token;
  return Number.isSafeInteger(Number(token)) ? Number(token) : String(token);
}

/** The fields that name a grant in the history. */
export const naming = ({ owner, token }: OwnedLease) => ({ owner, ...(token !== undefined && { token }) });

/** Returns the lease, if there certainly is one. */
export async function acquire(
  client: Caller,
  key: string,
  owner: string,
  ttlMs: number,
): Promise<OwnedLease | undefined> {
  const lease: OwnedLease = { key, owner, ttlMs };
  const { type } = await client.call({ f: 'acquire', key, value: { owner, ttlMs } }, async () => {
    const answer = await methodsOf(client).acquire(key, owner, ttlMs);
    if (answer === null) return { type: 'fail' };
    if (answer.token !== undefined) lease.token = recordable(answer.token);
    return { type: 'ok', value: { ...naming(lease), ttlMs } };
  });
  return type === 'ok' ? lease : undefined;
}

export async function heartbeat(client: Caller, lease: OwnedLease): Promise<'renewed' | 'lost' | 'unanswered'> {
  const { key, owner, ttlMs } = lease;
  const { type, error } = await client.call({ f: 'heartbeat', key, value: { ...naming(lease), ttlMs } }, async () => ({
    type: (await methodsOf(client).heartbeat(key, owner, ttlMs)) ? 'ok' : 'fail',
  }));
  if (error !== undefined) return 'unanswered';
  return type === 'ok' ? 'renewed' : 'lost';
}

export async function release(client: Caller, lease: OwnedLease): Promise<void> {
  await client.call({ f: 'release', key: lease.key, value: naming(lease) }, async () => {
    await methodsOf(client).release(lease.key, lease.owner);
    return { type: 'ok' };
  });
}
