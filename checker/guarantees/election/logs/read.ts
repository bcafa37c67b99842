import type { Zone } from 'luxon';
import { BadHistory, type History, type Operation } from '../../../history/history.ts';
import { shown } from '../../../history/values.ts';
import { slot } from '../../../slot.ts';
import { eventKindOf, meaningOf, placesOf, unitDigitsOf, type ColumnNames, type EventKind } from './columns.ts';
import { LogNames } from './names.ts';
import { rowsOf } from './rows.ts';
import { placeOf, termsOfEntries, type LogEntry, type LogFile, type LoggedTerm } from './terms.ts';
import { LogTimes } from './times.ts';

export interface LogFormat {
  columns?: ColumnNames;
  /** The zone of times that name none. By default UTC. */
  zone?: Zone;
}

/** The logs of one election. */
export interface LeaderLog {
  entries: LogEntry[];
  /** In the order of their starts. */
  terms: LoggedTerm[];
  /** The names of the columns that have no role. */
  unused: string[];
  /** Each term as an operation `lead`, for the report. */
  history: History;
}

/** How exports spell a missing value. */
const missing = /^(|null|nil|none|n\/?a|nan|nat|-+|—|\\N|infinity)$/i;

/** A time before 1973 counts from something else, such as a process's start, or stands for none. Dates are after 2001. */
const areOfTwoClocks = (a: number, b: number): boolean => Math.min(a, b) < 1e14 && Math.max(a, b) > 1e15;

/** Numbers the starts and ends of the sorted terms in the order of their times. */
function operationsOf(terms: readonly LoggedTerm[]): Operation[] {
  const operations = terms.map(({ line, owner, key, token, start, end }): Operation => ({
    call: 0,
    return: undefined,
    calledAt: start * 1000,
    returnedAt: end === undefined ? undefined : end * 1000,
    line,
    process: owner,
    f: 'lead',
    key,
    input: token,
    output: null,
    outcome: end === undefined ? 'info' : 'ok',
  }));
  const ending = operations.filter(({ outcome }) => outcome === 'ok').sort((a, b) => a.returnedAt! - b.returnedAt!);
  let [position, ended] = [0, 0];
  for (const [at, operation] of operations.entries()) {
    while (ended < ending.length && ending[ended].returnedAt! < operation.calledAt!)
      ending[ended++].return = position++;
    operation.call = terms[at].call = position++;
  }
  while (ended < ending.length) ending[ended++].return = position++;
  return operations;
}

/** Reads the logs of who led when in one election, a file at a time. */
export class LeaderLogReader {
  readonly #entries: LogEntry[] = [];
  readonly #unused = new Set<string>();
  readonly #nodes = new LogNames('who');
  readonly #keys = new LogNames('key');
  readonly #warnings: string[] = [];
  #cutShort: string | undefined;
  /** What the files must have in common, as the first one with rows has it. */
  #first: { name?: string; keyColumns: number; zoned: boolean } | undefined;

  constructor(private readonly format: LogFormat = {}) {}

  /**
   * Throws `BadHistory`, with the line, at what it cannot read or could read in two ways. `name` tells this file's
   * lines from those of others. `onRow` hears of each row, and may throw.
   */
  async add(bytes: Buffer, name?: string, onRow: (count: number) => void = () => {}): Promise<void> {
    const { columns = [], zone } = this.format;
    const inFile = (problem: string) => (name === undefined ? problem : `in ${name}, ${problem}`);
    const { header, rows, warnings, cutShort } = await rowsOf(bytes, columns, (count) =>
      onRow(this.#entries.length + count),
    );
    if (cutShort) this.#warnings.push((this.#cutShort = inFile(cutShort)));
    if (header.cells.length === 0 && rows.length === 0) return;

    const places = placesOf(header.cells, columns, header.line);
    const timePlaces = [places.time, places.start, places.end].flat();
    function* allTimes(): Iterable<string> {
      for (const { cells } of rows) for (const place of timePlaces) yield cells[place] ?? '';
    }
    const times = new LogTimes(zone, allTimes, unitDigitsOf(timePlaces.map((place) => header.cells[place])));
    const file: LogFile = {
      name,
      resolution: 0,
      ofRenewals: places.start.some((place) => meaningOf(header.cells[place], columns) === 'renew'),
      unused: new Map(places.unused.map((place) => [header.cells[place].toLowerCase(), place])),
    };
    const ignored = columns.flatMap(([role, word]) => (role === 'ignore' ? word.toLowerCase() : []));
    const kinds = new Map<string, EventKind>();
    for (const { line, cells } of rows) {
      if (ignored.length > 0 && places.unused.some((place) => ignored.includes(cells[place]?.toLowerCase()))) continue;
      const cell = (at: number[]) =>
        at.length === 1 ? (cells[at[0]] ?? '') : at.flatMap((place) => cells[place] || []).join('/');
      const word = cell(places.event);
      const kind = places.event.length === 0 ? 'term' : slot(kinds, word, () => eventKindOf(word, columns, line));
      if (kind === 'ignore') continue;
      const owner = this.#nodes.of(cell(places.who), line);
      const key = places.key.length === 0 ? null : this.#keys.of(cell(places.key), line);
      const [from, to, token] = [
        cell(kind === 'term' ? places.start : places.time),
        cell(places.end),
        cell(places.token),
      ];
      const time = times.read(from, line);
      const end = missing.test(to) ? undefined : times.read(to, line);
      if (end !== undefined && end < time) {
        throw new BadHistory(`this term ends at ${shown(to)}, before it starts at ${shown(from)}`, line);
      }
      const first = this.#entries.at(0);
      if (first && areOfTwoClocks(first.time, time)) {
        const problem = `${shown(from)} and the time on ${placeOf(first)} are decades apart, so they are not of one clock`;
        throw new BadHistory(`${problem}; write both as dates, or as numbers since 1970`, line);
      }
      this.#entries.push({ file, line, cells, owner, key, token: missing.test(token) ? null : token, kind, time, end });
    }
    file.resolution = times.resolution;
    for (const column of file.unused.keys()) this.#unused.add(column);
    this.#warnings.push(...[...warnings, ...times.warnings].map(inFile));
    if (this.#entries.at(-1)?.file === file) this.#compareWithFirst(name, places.key.length, times.zoned, header.line);
  }

  #compareWithFirst(name: string | undefined, keyColumns: number, zoned: boolean, line: number): void {
    const first = (this.#first ??= { name, keyColumns, zoned });
    if (keyColumns !== first.keyColumns) {
      throw new BadHistory(`of this log and ${first.name}, only one has a column for the key; give both one`, line);
    }
    if (zoned !== first.zoned && !this.format.zone) {
      throw new BadHistory(
        `of this log and ${first.name}, only one has times with a zone; give the other's with --zone, such as --zone UTC`,
        line,
      );
    }
  }

  log(): LeaderLog {
    const terms = termsOfEntries(this.#entries);
    const warnings = [...this.#warnings, ...[this.#nodes, this.#keys].flatMap(({ warning }) => warning ?? [])];
    return {
      entries: this.#entries,
      terms,
      unused: [...this.#unused],
      history: { operations: operationsOf(terms), marks: [], warnings, cutShort: this.#cutShort },
    };
  }
}
