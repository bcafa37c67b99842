import { compareTokens, parseToken, type TokenParts } from '../checker/guarantees/ownership/grants/token.ts';
import { type OwnedLease, naming } from './lease-operations.ts';
import type { Caller, Completion } from './client.ts';

/** The thing that leases protect. It refuses a token below the highest that it has accepted, and accepts all else. */
export class Resource {
  readonly #highest = new Map<string, TokenParts>();
  readonly #highestWritten = new Map<string, TokenParts>();

  /** Records the act of a lease's owner. */
  act(client: Pick<Caller, 'call'>, lease: OwnedLease): Promise<Completion> {
    return client.call({ f: 'act', key: lease.key, value: naming(lease) }, async () =>
      this.receive(lease.key, lease.token),
    );
  }

  /** Readers may work together, so only a writer's token refuses one that `reads`. */
  receive(key: string, given?: number | string, reads = false): Completion {
    const token = parseToken(given ?? null);
    if (!token) return { type: 'ok' };
    const isBelow = (highest: TokenParts | undefined) => highest !== undefined && compareTokens(token, highest) < 0;
    if (isBelow((reads ? this.#highestWritten : this.#highest).get(key))) return { type: 'fail', error: 'fenced' };
    if (!isBelow(this.#highest.get(key))) this.#highest.set(key, token);
    if (!reads) this.#highestWritten.set(key, token);
    return { type: 'ok' };
  }
}
