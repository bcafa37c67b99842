/** Part of an event of the history. An object matches by the fields that it has, and a final `*` matches any text. */
export type Pattern = { readonly [field: string]: unknown };

export function matches(pattern: unknown, found: unknown): boolean {
  if (typeof pattern === 'string' && pattern.endsWith('*')) {
    return typeof found === 'string' && found.startsWith(pattern.slice(0, -1));
  }
  if (typeof pattern !== 'object' || pattern === null) return pattern === (found ?? null);
  if (typeof found !== 'object' || found === null) return false;
  return Object.entries(pattern).every(([field, part]) => matches(part, (found as Pattern)[field]));
}

/** Where a client is: about to send the `number`-th request of a phase or, with 0, at the start of the phase. */
export interface Place {
  phase: string;
  number: number;
  /** How its link knows that request. */
  request?: { connection: number; number: number };
}

/** What was waited for. Its client makes no further call, and its request goes no further, until `release`. */
export interface Firing {
  client: string;
  place?: Place;
  release(): void;
}

type Sighting = { event: object; place?: undefined } | { place: Place; event?: undefined };

/** Whether a trigger waits for a place, and not for an event. */
export const isAtPlace = (when?: Pattern): boolean => (when?.phase ?? when?.message) !== undefined;

/** Without a phase, `message` counts the requests from now on. */
function testOf(when: Pattern): (seen: Sighting) => boolean {
  const { phase, message = 0, age: _age, ...pattern } = when;
  if (!isAtPlace(when)) return ({ event }) => matches(pattern, event);
  let requests = 0;
  if (phase === undefined) return ({ place }) => !!place?.request && ++requests === message;
  return ({ place }) => place?.phase === phase && place.number === message;
}

/** Lets the nemesis wait for events of the history, and for places. */
export class Triggers {
  /** The longest `ttlMs` that the store has granted so far. It may keep a lease for longer than it was asked to. */
  longestLeaseMs = 0;
  readonly #armed = new Set<{ test(seen: Sighting): boolean; fire(firing: Firing): void }>();

  /** Calls `fire` at the next match, unless the function that it returns is called first. */
  arm(when: Pattern, fire: (firing: Firing) => void): () => void {
    const trigger = { test: testOf(when), fire };
    this.#armed.add(trigger);
    return () => this.#armed.delete(trigger);
  }

  /** If the event fires a trigger, returns what its client must wait for: the fault being in force. It fires one at most. */
  see(client: string, event: { type?: string; value?: unknown }): Promise<void> | undefined {
    const { ttlMs } = (event.value ?? {}) as Pattern;
    if (event.type === 'ok' && typeof ttlMs === 'number') this.longestLeaseMs = Math.max(this.longestLeaseMs, ttlMs);
    return this.#offer(client, { event });
  }

  /** Likewise for a place. */
  reach(client: string, place: Place): Promise<void> | undefined {
    return this.#offer(client, { place });
  }

  #offer(client: string, seen: Sighting): Promise<void> | undefined {
    for (const trigger of this.#armed) {
      if (!trigger.test(seen)) continue;
      this.#armed.delete(trigger);
      return new Promise((release) => trigger.fire({ client, place: seen.place, release }));
    }
    return undefined;
  }
}
