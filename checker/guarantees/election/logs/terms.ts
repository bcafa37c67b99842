import { slot } from '../../../slot.ts';
import type { EventKind } from './columns.ts';
import type { LogRow } from './rows.ts';

/** One of the files of an election. */
export interface LogFile {
  /** Absent if there is only one. */
  name?: string;
  /** The smallest step that its times spell, in microseconds. */
  resolution: number;
  /** Each row is one renewal of a lease, so the rows of one node overlap. */
  ofRenewals: boolean;
  /** The columns that have no role, by their names. */
  unused: Map<string, number>;
}

/** What a row says of one node and key. Times are microseconds since 1970. */
export interface LogEntry extends LogRow {
  file: LogFile;
  owner: string;
  key: string | null;
  token: string | null;
  kind: Exclude<EventKind, 'ignore'> | 'term';
  time: number;
  /** Of a `term` that has one. */
  end?: number;
}

export interface LoggedTerm extends Pick<LogEntry, 'file' | 'line' | 'owner' | 'key' | 'token'> {
  start: number;
  /** Absent if the log never says that the term ended. */
  end?: number;
  /** The last time at which the log shows it leading. */
  lastSeen: number;
  /** The log has only the end, so `start` is the latest that it can have been. */
  startUnknown?: true;
  /** An earlier win under the same name, which seems to be another process's. */
  namesake?: LogEntry;
  /** The call index of its operation in the log's history. */
  call: number;
}

export const placeOf = ({ file, line }: Pick<LogEntry, 'file' | 'line'>): string =>
  file.name === undefined ? `line ${line}` : `line ${line} of ${file.name}`;

function termFrom({ file, line, owner, key, token, time, end }: LogEntry): LoggedTerm {
  return { file, line, owner, key, token, start: time, end, lastSeen: end ?? time, call: 0 };
}

/** The longest time between two renewals in which a node cannot have lost the lead unseen: three usual ones. */
function longestSilence(nodes: readonly LogEntry[][]): number {
  const gaps: number[] = [];
  for (const events of nodes) {
    const times = events.filter(({ kind }) => kind === 'renew').map(({ time }) => time);
    for (let at = 1; at < times.length; at++) if (times[at] > times[at - 1]) gaps.push(times[at] - times[at - 1]);
  }
  return gaps.length < 3 ? 0 : 3 * gaps.sort((a, b) => a - b)[gaps.length >> 2];
}

/** Pairs the events of one node and key, which are in the order of their times. */
function termsOfEvents(events: LogEntry[], silence: number): LoggedTerm[] {
  const terms: LoggedTerm[] = [];
  let open: LoggedTerm | undefined;
  /** The event that began the latest term, and the one before it if that term had not ended. */
  let [latest, unended]: (LogEntry | undefined)[] = [];

  function end(event: LogEntry): void {
    const { time, cells } = event;
    const last = terms.at(-1);
    // Libraries report a loss more than once, so a second end says nothing. But if a start and an end had the same
    // time, the start may have come last, and then this is its end.
    const mayHaveLed = !last || (!last.startUnknown && last.start === last.end && last.start < time);
    if (mayHaveLed) terms.push({ ...termFrom(event), end: time, startUnknown: true });
    if (last && unended) {
      // Two wins in a row are a restart, unless two losses follow, or one that looks more like the first win's.
      const isLikeFirst = cells.some((cell, at) => cell === unended!.cells[at] && cell !== latest!.cells[at]);
      if (open ? isLikeFirst : time > last.end!) last.namesake = unended;
    }
    if (open) open.end = open.lastSeen = time;
    open = undefined;
  }

  function lead(event: LogEntry): void {
    const { time, kind } = event;
    // A node that never logged its win may not log its next one either.
    const goesOn = open && kind === 'renew' && (latest!.kind !== 'renew' || time - open.lastSeen <= silence);
    if (open && (goesOn || open.start === time)) return void (open.lastSeen = time);
    [latest, unended] = [event, open && kind === 'start' ? latest : undefined];
    terms.push((open = termFrom(event)));
  }

  for (let [from, to] = [0, 0]; from < events.length; from = to) {
    while (to < events.length && events[to].time === events[from].time) to++;
    // Rows come in any order, so of events at one time, those that fit the node's state go first.
    const order = open ? ['renew', 'end', 'start', 'state'] : ['start', 'state', 'renew', 'end'];
    for (const event of events.slice(from, to).sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind)))
      (event.kind === 'end' ? end : lead)(event);
  }
  return terms;
}

/** The terms that the rows show, in the order of their starts. */
export function termsOfEntries(entries: readonly LogEntry[]): LoggedTerm[] {
  const whole: LoggedTerm[] = [];
  const byNodeAndKey = new Map<string, LogEntry[]>();
  for (const entry of entries) {
    if (entry.kind === 'term') whole.push(termFrom(entry));
    else slot(byNodeAndKey, `${entry.owner.length} ${entry.owner}${entry.key}`, () => []).push(entry);
  }
  const nodes = [...byNodeAndKey.values()].map((events) => events.sort((a, b) => a.time - b.time));
  const silence = longestSilence(nodes);
  // Ties are broken by content, so that the order of the rows changes nothing.
  return whole
    .concat(nodes.flatMap((events) => termsOfEvents(events, silence)))
    .sort(
      (a, b) => a.start - b.start || a.lastSeen - b.lastSeen || (a.owner < b.owner ? -1 : Number(a.owner > b.owner)),
    );
}
