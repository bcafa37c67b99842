// What the runner and a module's process say to each other over Node's IPC channel, beside the JSON Lines protocol.

export type ToModule =
  | { type: 'clock-offset'; offsetMs: number }
  | { type: 'result'; id: number; result: unknown }
  | { type: 'error'; id: number; message: string; notApplied: boolean }
  | { type: 'change'; id: number; key: string; value: string | null };

export type FromModule =
  | { type: 'malfunction'; what: string }
  /** A call of `context.store`. */
  | { type: 'call'; id: number; method: string; args: unknown[] }
  | { type: 'unwatch'; id: number };
