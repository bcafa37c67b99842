import type { Store } from '../adapters/contract.ts';
import type { Caller, Completion } from './client.ts';

/** For a workload to use once `unsupported` has made sure that the methods which it calls are there. */
export const methodsOf = ({ store }: Caller): Required<Store> => store as Required<Store>;

const ok: Completion = { type: 'ok' };

/** What a compare-and-set's answer means in a history. */
export const won = (succeeded: boolean): Completion => (succeeded ? ok : { type: 'fail', error: 'mismatch' });

export const read = (client: Caller, key: string): Promise<Completion> =>
  client.call({ f: 'read', key, value: null }, async () => ({ type: 'ok', value: await methodsOf(client).get(key) }));

/** A write of `null` is a delete. */
export const write = (client: Caller, key: string, value: string | null): Promise<Completion> =>
  client.call({ f: 'write', key, value }, async () => {
    await (value === null ? methodsOf(client).delete(key) : methodsOf(client).put(key, value));
    return ok;
  });

export const cas = (client: Caller, key: string, expected: string | null, next: string): Promise<Completion> =>
  client.call({ f: 'cas', key, value: [expected, next] }, async () =>
    won(await methodsOf(client).tryAcquire(key, expected, next)),
  );

/** `putIfAbsent`, which the history shows as a CAS from `null`. */
export const create = (client: Caller, key: string, value: string): Promise<Completion> =>
  client.call({ f: 'cas', key, value: [null, value] }, async () =>
    won(await methodsOf(client).putIfAbsent(key, value)),
  );
