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

/** Lets the nemesis wait for an event of the history. */
export class Tripwire {
  #armed: { pattern: Pattern; fire(firing: Firing): void } | undefined;

  arm(pattern: Pattern, fire: (firing: Firing) => void): void {
    this.#armed = { pattern, fire };
  }

  disarm(): void {
    this.#armed = undefined;
  }

  /** If this is the event, answers what its client must wait for: the fault being in force. */
  see(client: string, event: object): Promise<void> | undefined {
    const armed = this.#armed;
    if (!armed || !matches(armed.pattern, event)) return undefined;
    this.disarm();
    return new Promise((release) => armed.fire({ client, release }));
  }
}
