import type { ProgramFile } from './program/file.ts';

/** Code that a process of ours can load or run. */
export type RunnableCode = { kind: 'module'; path: string } | { kind: 'command'; command: string };

/** A lock library, which is built when it is needed. */
export interface LibraryCode {
  kind: 'library';
  name: string;
  version: string;
  /** The backend and the `--set` pairs that it has unless the user gives others. */
  backend: string;
  settings: Record<string, string>;
  /** The TTL of its default or its docs, if its lock has one. */
  ownTtlMs?: number;
}

/** A program as it is deployed. Its commands run in the folder of `path`. */
export interface ProgramCode {
  kind: 'program';
  path: string;
  file: ProgramFile;
}

/** The code under test. A `function` was passed to `run()`, and cannot be saved. */
export type ClientCode = RunnableCode | LibraryCode | ProgramCode | { kind: 'built-in' } | { kind: 'function' };

export interface Limits {
  /** How long one client may take to start. */
  startupMs: number;
  /** A call that is open for this long hangs: no fault and no recovery from one lasts as long. */
  hangMs: number;
}

/** One kind of client, as plain data. Client `i` of a run uses entry `i` of a list of these, modulo its length. */
export interface ClientSpec {
  /** What a reader knows it by, such as `redlock@5.0.0` or the path of its module. */
  name: string;
  code: ClientCode;
  /** The `options` of its context. */
  settings: Record<string, string>;
  limits: Limits;
}
