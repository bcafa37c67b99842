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

/** An event that was waited for. Its client makes no further call until `release`. */
export interface Firing {
  client: string;
  release(): void;
}

interface ArmedTrigger {
  pattern: Pattern;
  fire(firing: Firing): void;
}

/** Lets the nemesis wait for events of the history. */
export class Triggers {
  /** The longest `ttlMs` that the store has granted so far. It may keep a lease for longer than it was asked to. */
  longestLeaseMs = 0;
  readonly #armed = new Set<ArmedTrigger>();

  /** Calls `fire` at the next event that matches, unless the function that it returns is called first. */
  arm(pattern: Pattern, fire: (firing: Firing) => void): () => void {
    const trigger = { pattern, fire };
    this.#armed.add(trigger);
    return () => this.#armed.delete(trigger);
  }

  /** If the event fires a trigger, returns what its client must wait for: the fault being in force. It fires one at most. */
  see(client: string, event: { type?: string; value?: unknown }): Promise<void> | undefined {
    const { ttlMs } = (event.value ?? {}) as Pattern;
    if (event.type === 'ok' && typeof ttlMs === 'number') this.longestLeaseMs = Math.max(this.longestLeaseMs, ttlMs);
    for (const trigger of this.#armed) {
      if (!matches(trigger.pattern, event)) continue;
      this.#armed.delete(trigger);
      return new Promise((release) => trigger.fire({ client, release }));
    }
    return undefined;
  }
}
