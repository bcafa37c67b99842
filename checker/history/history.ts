/** JSON, plus `bigint` for integers that a double would round. */
export type Value = null | boolean | number | bigint | string | readonly Value[] | { readonly [field: string]: Value };

/** `ok`: it happened, once. `fail`: it did not and never will. `info`: it may take effect at any later time, or never. */
export type Outcome = 'ok' | 'fail' | 'info';

/** One line of a history, as Jepsen has it. */
export interface Event {
  index?: number;
  /** Nanoseconds on one monotonic clock. Order in the file decides what came first; time serves leases and pictures. */
  time?: number;
  process: number | string;
  /** The name by which people know the process, such as `c3`. It counts on an `invoke`. */
  client?: string;
  type: 'invoke' | Outcome;
  f: string;
  key?: Value;
  value?: Value;
  error?: Value;
}

/** A call together with its return. */
export interface Operation {
  /** The position of the call among the file's events, from 0. It names the operation everywhere. */
  call: number;
  /** The position of the return. Absent if the call never ended. */
  return?: number;
  /** Nanoseconds, where the history has times. */
  calledAt?: number;
  returnedAt?: number;
  /** The line of the call, for messages. */
  line: number;
  process: number | string;
  /** The name of the process's client, such as `c3`, where the history gives one. */
  client?: string;
  f: string;
  /** `null` in a history without keys. */
  key: Value;
  /** The call's `value`. */
  input: Value;
  /** The return's `value`. */
  output: Value;
  outcome: Outcome;
  error?: Value;
}

/**
 * An event of the process `"nemesis"`. In Fencepost's own runs `value` is `{id, fault, description, targets}` at a
 * `start`, and a `stop` adds `landed` and `recoveryMs`, the time within which the store must serve again. Faults may
 * overlap, and `id` pairs a stop with its start. Other systems put anything in `value`.
 */
export interface FaultMark {
  index: number;
  time?: number;
  f: string;
  value: Value;
}

export interface History {
  /** In the order of their calls. */
  readonly operations: readonly Operation[];
  readonly marks: readonly FaultMark[];
  /** What was wrong with the file but did not stop it from being read. */
  readonly warnings: readonly string[];
  /** Says so if the file was cut short. The part that is left can show a violation, but cannot pass. */
  readonly cutShort?: string;
}

/** A history that cannot be judged as it stands. The message says why, and what to do. */
export class BadHistory extends Error {
  readonly line: number | undefined;

  constructor(message: string, line?: number) {
    super(message);
    this.line = line;
  }
}
