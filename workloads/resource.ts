import { compareTokens, parseToken, type TokenParts } from '../checker/guarantees/ownership/token.ts';
import { type Grant, naming } from './lease-operations.ts';
import type { Caller, Completion } from './client.ts';

/** The thing that leases protect. It refuses a token below the highest that it has accepted, and accepts all else. */
export class Resource {
  readonly #highest = new Map<string, TokenParts>();

  act(client: Pick<Caller, 'call'>, grant: Grant): Promise<Completion> {
    return client.call({ f: 'act', key: grant.key, value: naming(grant) }, async () => {
      const token = parseToken(grant.token ?? null);
      const highest = this.#highest.get(grant.key);
      if (token && highest && compareTokens(token, highest) < 0) return { type: 'fail', error: 'fenced' };
      if (token) this.#highest.set(grant.key, token);
      return { type: 'ok' };
    });
  }
}
