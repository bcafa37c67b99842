import { compareTokens, parseToken, type TokenParts } from '../checker/guarantees/ownership/grants/token.ts';
import { type OwnedLease, naming } from './lease-operations.ts';
import type { Caller, Completion } from './client.ts';

/** The thing that leases protect. It refuses a token below the highest that it has accepted, and accepts all else. */
export class Resource {
  readonly #highest = new Map<string, TokenParts>();

  /** Records the act of a lease's owner. */
  act(client: Pick<Caller, 'call'>, lease: OwnedLease): Promise<Completion> {
    return client.call({ f: 'act', key: lease.key, value: naming(lease) }, async () =>
      this.receive(lease.key, lease.token),
    );
  }

  receive(key: string, given?: number | string): Completion {
    const token = parseToken(given ?? null);
    const highest = this.#highest.get(key);
    if (token && highest && compareTokens(token, highest) < 0) return { type: 'fail', error: 'fenced' };
    if (token) this.#highest.set(key, token);
    return { type: 'ok' };
  }
}
