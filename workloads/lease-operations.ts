import type { Token } from '../adapters/contract.ts';
import { methodsOf } from './operations.ts';
import type { Caller } from './client.ts';

/** A lease, as its owner knows it. */
export interface Grant {
  key: string;
  owner: string;
  ttlMs: number;
  token?: number | string;
}

/** JSON has no bigint, and its readers round large numbers, so those are recorded as strings of digits. */
function recordable(token: Token): number | string {
  if (typeof token !== 'bigint') return token;
  return Number.isSafeInteger(Number(token)) ? Number(token) : String(token);
}

/** The fields that name a grant in the history. */
export const naming = ({ owner, token }: Grant) => ({ owner, ...(token !== undefined && { token }) });

/** Answers the grant, if there certainly is one. */
export async function acquire(client: Caller, key: string, owner: string, ttlMs: number): Promise<Grant | undefined> {
  const grant: Grant = { key, owner, ttlMs };
  const { type } = await client.call({ f: 'acquire', key, value: { owner, ttlMs } }, async () => {
    const answer = await methodsOf(client).acquire(key, owner, ttlMs);
    if (answer === null) return { type: 'fail' };
    if (answer.token !== undefined) grant.token = recordable(answer.token);
    return { type: 'ok', value: { ...naming(grant), ttlMs } };
  });
  return type === 'ok' ? grant : undefined;
}

export async function heartbeat(client: Caller, grant: Grant): Promise<'renewed' | 'lost' | 'unanswered'> {
  const { key, owner, ttlMs } = grant;
  const { type, error } = await client.call({ f: 'heartbeat', key, value: { ...naming(grant), ttlMs } }, async () => ({
    type: (await methodsOf(client).heartbeat(key, owner, ttlMs)) ? 'ok' : 'fail',
  }));
  if (error !== undefined) return 'unanswered';
  return type === 'ok' ? 'renewed' : 'lost';
}

export async function release(client: Caller, grant: Grant): Promise<void> {
  await client.call({ f: 'release', key: grant.key, value: naming(grant) }, async () => {
    await methodsOf(client).release(grant.key, grant.owner);
    return { type: 'ok' };
  });
}
