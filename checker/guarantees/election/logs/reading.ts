import type { Zone } from 'luxon';
import type { ColumnNames } from './columns.ts';
import type { PatternSources } from './lines/patterns.ts';
import { LogNames } from './names.ts';
import { OneClock } from './one-clock.ts';
import type { LogEntry } from './terms.ts';
import type { WorkLines } from './work.ts';

export interface LogFormat {
  columns?: ColumnNames;
  /** The zone of times that name none. By default UTC. */
  zone?: Zone;
  /** With any of these, every file is a program's log. */
  patterns?: PatternSources;
  /** The lease that the program was set up with. */
  leaseMs?: number;
  /** Milliseconds since 1970. A log that has no year anywhere is of the last twelve months before this. */
  now: number;
}

/** What the files of one election have given so far. */
export class LogReading {
  readonly entries: LogEntry[] = [];
  readonly work: WorkLines[] = [];
  /** The names of the columns that have no role. */
  readonly unused = new Set<string>();
  readonly nodes = new LogNames('who');
  readonly keys = new LogNames('key');
  readonly clock: OneClock;
  readonly warnings: string[] = [];
  /** Why the logs cannot pass, whatever they show. */
  readonly doubts: string[] = [];
  cutShort: string | undefined;

  constructor(readonly format: LogFormat) {
    this.clock = new OneClock(format.zone);
  }

  /** `file` is undefined if there is only one. */
  warn(file: string | undefined, warning: string): void {
    this.warnings.push(file === undefined ? warning : `in ${file}, ${warning}`);
  }

  noteCut(file: string | undefined, how: string): void {
    this.warn(file, how);
    this.cutShort = this.warnings.at(-1);
  }
}
