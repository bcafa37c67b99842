import { BadHistory, type History, type Operation } from '../../../history/history.ts';
import { textOf } from '../../../history/text.ts';
import { isProgramLog, ProgramLogs } from './lines/program-logs.ts';
import { LogReading, type LogFormat } from './reading.ts';
import { readTable } from './table.ts';
import { placeOf, termsOfEntries, type LogEntry, type LoggedTerm } from './terms.ts';
import { withWork, type TermsAndWork, type WorkLines } from './work.ts';

/** The logs of one election. */
export interface LeaderLog extends TermsAndWork {
  entries: LogEntry[];
  work: WorkLines[];
  /** The names of the columns that have no role. */
  unused: string[];
  /** Why the logs cannot pass, whatever they show. */
  doubts: string[];
  /** Each term as an operation `lead`, for the report. */
  history: History;
}

/** A file whose beginning has been read. `pieces` gives all of it, and may overwrite a piece once the next is asked for. */
export interface OpenedFile {
  name: string;
  opening: string;
  pieces: AsyncIterable<Uint8Array>;
}

const openingBytes = 2 ** 16;
const largestTableMb = 500;

/** Reads the beginning of a file, by which its kind is told. Standard input cannot be read again. */
export async function opened(name: string, bytes: AsyncIterable<Uint8Array>): Promise<OpenedFile> {
  const [source, first] = [bytes[Symbol.asyncIterator](), [] as Buffer[]];
  for (let size = 0, next; size < openingBytes && !(next = await source.next()).done; size += next.value.length)
    first.push(Buffer.from(next.value));
  const start = Buffer.concat(first);
  async function* pieces() {
    yield start;
    yield* { [Symbol.asyncIterator]: () => source };
  }
  return { name, opening: textOf(start.subarray(0, openingBytes)), pieces: pieces() };
}

async function whole(pieces: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const copies: Buffer[] = [];
  let size = 0;
  for await (const piece of pieces) {
    if ((size += piece.length) >= largestTableMb * 2 ** 20)
      throw new Error(`this table is larger than ${largestTableMb} MB, which is the limit; split it by key or by time`);
    copies.push(Buffer.from(piece));
  }
  return Buffer.concat(copies);
}

/** Numbers the starts and ends of the sorted terms in the order of their times. */
function operationsOf(terms: readonly LoggedTerm[]): Operation[] {
  const operations = terms.map(({ line, owner, key, token, start, end, workLines }): Operation => ({
    call: 0,
    return: undefined,
    calledAt: start * 1000,
    returnedAt: end === undefined ? undefined : end * 1000,
    line,
    process: owner,
    f: workLines ? 'work' : 'lead',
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

/** Throws if some of the entries have a key or a mode and others have none. */
function refuseUnlike(entries: readonly LogEntry[]): void {
  const starts = entries.filter(({ kind }) => kind !== 'end');
  for (const [role, some] of [
    ['key', entries],
    ['mode', starts],
  ] as const) {
    const [has, lacks] = [some.find((entry) => entry[role]), some.find((entry) => !entry[role])];
    if (has && lacks) throw new Error(`${placeOf(has)} has a ${role}, but ${placeOf(lacks)} has none; give both one`);
  }
}

/** Reads the logs of who led when in one election, a file at a time. */
export class LeaderLogReader {
  readonly #reading: LogReading;
  readonly #programs: ProgramLogs;
  #firstTable: { name: string; keyColumns: number } | undefined;

  /** If there are `several` files, a line is told with the name of its file. */
  constructor(
    private readonly format: LogFormat,
    private readonly several: boolean,
  ) {
    this.#reading = new LogReading(format);
    this.#programs = new ProgramLogs(this.#reading);
  }

  /**
   * Throws `BadHistory`, with the line, at what it cannot read or could read in two ways. `onRow` hears of each row,
   * and may throw.
   */
  async add({ name, opening, pieces }: OpenedFile, onRow: (count: number) => void = () => {}): Promise<void> {
    const toldAs = this.several ? name : undefined;
    if (/^[^\0]{0,100}(\0+[^\0]{1,100}){3}/.test(opening))
      throw new BadHistory('this file is not UTF-8 text; unpack it, or save it as UTF-8', 1);
    if (isProgramLog(opening, this.format)) return this.#programs.add(pieces, name, toldAs, onRow);
    const keyColumns = await readTable(await whole(pieces), toldAs, this.#reading, onRow);
    if (keyColumns === undefined) return;
    const first = (this.#firstTable ??= { name, keyColumns });
    if (keyColumns !== first.keyColumns)
      throw new Error(`of this log and ${first.name}, only one has a column for the key; give both one`);
  }

  /** Throws, with the lines in its message, at files that do not fit together. */
  log(): LeaderLog {
    this.#programs.finish();
    const { entries, work, unused, doubts, nodes, keys, cutShort } = this.#reading;
    refuseUnlike(entries);
    const found = withWork(termsOfEntries(entries), work, this.format.leaseMs);
    const warnings = [...this.#reading.warnings, ...[nodes, keys].flatMap(({ warning }) => warning ?? [])];
    const history = { operations: operationsOf(found.terms), marks: [], warnings, cutShort };
    return { ...found, entries, work, unused: [...unused], doubts, history };
  }
}
