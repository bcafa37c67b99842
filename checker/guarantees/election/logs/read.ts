import type { Zone } from 'luxon';
import { BadHistory, type History, type Operation } from '../../../history/history.ts';
import { shown } from '../../../history/values.ts';
import { slot } from '../../../slot.ts';
import { eventKindOf, placesOf, unitDigitsOf, type ColumnNames, type ColumnPlaces, type EventKind } from './columns.ts';
import { LogNames } from './names.ts';
import { rowsOf, type LogRow } from './rows.ts';
import { LogTimes } from './times.ts';

export interface LogFormat {
  columns?: ColumnNames;
  /** The zone of times that name none. By default UTC. */
  zone?: Zone;
}

/** What a row says of one node and key. */
interface LogEntry {
  line: number;
  owner: string;
  key: string | null;
  token: string | null;
}

/** Times are microseconds since 1970. */
export interface LoggedTerm extends LogEntry {
  start: number;
  /** Absent if the log never says that the term ended. */
  end?: number;
  /** The last time at which the log shows it leading. */
  lastSeen: number;
  /** The log has only the end, so `start` is the latest that it can have been. */
  startUnknown?: true;
  /** The call index of its operation in the log's history. */
  call: number;
}

export interface LeaderLog {
  /** In the order of their starts. */
  terms: LoggedTerm[];
  /** The names of the columns that were passed over, if none was taken for the key. */
  possibleKeys: string[];
  /** Each term as an operation `lead`, for the report. */
  history: History;
}

/** How exports spell a missing value. */
const missing = /^(|null|nil|none|n\/?a|nan|nat|-+|—|\\N|infinity)$/i;

/** How to read the cells of one log. */
interface CellReaders {
  places: ColumnPlaces;
  times: LogTimes;
  nodes: LogNames;
  keys: LogNames;
}

function entryOf({ line, cells }: LogRow, { places, nodes, keys }: CellReaders): LogEntry {
  const token = places.token === undefined ? '' : (cells[places.token] ?? '');
  return {
    line,
    owner: nodes.of(cells[places.who!] ?? '', line),
    key: places.key === undefined ? null : keys.of(cells[places.key] ?? '', line),
    token: missing.test(token) ? null : token,
  };
}

function termOfRow(row: LogRow, readers: CellReaders): LoggedTerm {
  const { places, times } = readers;
  const { line, owner, key, token } = entryOf(row, readers);
  const [from, to] = [row.cells[places.start!] ?? '', row.cells[places.end!] ?? ''];
  const start = times.read(from, line);
  const end = missing.test(to) ? undefined : times.read(to, line);
  if (end !== undefined && end < start) {
    throw new BadHistory(`this term ends at ${shown(to)}, before it starts at ${shown(from)}`, line);
  }
  return { line, owner, key, token, start, end, lastSeen: end ?? start, call: 0 };
}

interface LogEvent {
  entry: LogEntry;
  time: number;
  kind: EventKind;
}

/** Pairs the events of one node and key. */
function termsOfEvents(events: LogEvent[]): LoggedTerm[] {
  const terms: LoggedTerm[] = [];
  let open: LoggedTerm | undefined;
  const apply = ({ entry: { line, owner, key, token }, time, kind }: LogEvent) => {
    const begun = (): LoggedTerm => ({ line, owner, key, token, start: time, end: undefined, lastSeen: time, call: 0 });
    if (kind === 'end') {
      // Libraries report a loss more than once, so a second end says nothing. But if a start and an end had the same
      // time, the start may have come last, and then this is its end.
      const last = terms.at(-1);
      const mayHaveLed = !last || (!last.startUnknown && last.start === last.end && last.start < time);
      if (mayHaveLed) terms.push({ ...begun(), end: time, startUnknown: true });
      if (open) open.end = open.lastSeen = time;
      open = undefined;
    } else if (open && (kind === 'renew' || open.start === time)) open.lastSeen = time;
    else terms.push((open = begun()));
  };
  events.sort((a, b) => a.time - b.time);
  for (let [from, to] = [0, 0]; from < events.length; from = to) {
    while (to < events.length && events[to].time === events[from].time) to++;
    // Rows come in any order, so of events at one time, those that fit the node's state go first.
    const order = open ? ['renew', 'end', 'start'] : ['start', 'renew', 'end'];
    for (const event of events.slice(from, to).sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind)))
      apply(event);
  }
  return terms;
}

function termsOfEventRows(rows: readonly LogRow[], readers: CellReaders, given: ColumnNames): LoggedTerm[] {
  const { places, times } = readers;
  const kinds = new Map<string, EventKind>();
  const byNodeAndKey = new Map<string, LogEvent[]>();
  for (const row of rows) {
    const word = row.cells[places.event!] ?? '';
    const kind = slot(kinds, word, () => eventKindOf(word, given, row.line));
    if (kind === 'ignore') continue;
    const entry = entryOf(row, readers);
    const time = times.read(row.cells[places.time!] ?? '', row.line);
    slot(byNodeAndKey, `${entry.owner.length} ${entry.owner}${entry.key}`, () => []).push({ entry, time, kind });
  }
  return [...byNodeAndKey.values()].flatMap(termsOfEvents);
}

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

/** Reads a log of who led when. Throws `BadHistory`, with the line, at what it cannot read or could read in two ways. */
export async function readLeaderLog(
  bytes: Buffer,
  { columns = [], zone }: LogFormat = {},
  onRow: (count: number) => void = () => {},
): Promise<LeaderLog> {
  const { header, rows, warnings } = await rowsOf(bytes, columns, onRow);
  if (header.cells.length === 0 && rows.length === 0) {
    return { terms: [], possibleKeys: [], history: { operations: [], marks: [], warnings } };
  }
  const places = placesOf(header.cells, columns, header.line);
  const timePlaces = [places.time, places.start, places.end].filter((place) => place !== undefined);
  function* allTimes(): Iterable<string> {
    for (const { cells } of rows) for (const place of timePlaces) yield cells[place] ?? '';
  }
  const times = new LogTimes(zone, allTimes, unitDigitsOf(timePlaces.map((place) => header.cells[place])));
  const readers = { places, times, nodes: new LogNames('who'), keys: new LogNames('key') };
  const terms =
    places.event === undefined ? rows.map((row) => termOfRow(row, readers)) : termsOfEventRows(rows, readers, columns);
  // Ties are broken by content, so that the order of the rows changes nothing.
  terms.sort(
    (a, b) => a.start - b.start || a.lastSeen - b.lastSeen || (a.owner < b.owner ? -1 : Number(a.owner > b.owner)),
  );

  const used = Object.values(places);
  const unused = header.cells.filter((name, at) => name !== '' && !used.includes(at));
  return {
    terms,
    possibleKeys: places.key === undefined ? unused : [],
    history: {
      operations: operationsOf(terms),
      marks: [],
      warnings: [
        ...warnings,
        ...times.warnings,
        ...[readers.nodes, readers.keys].flatMap(({ warning }) => warning ?? []),
      ],
    },
  };
}
