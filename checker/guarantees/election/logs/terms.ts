import { slot } from '../../../slot.ts';
import type { Mode } from '../holders/coexist.ts';

export interface LogRow {
  line: number;
  cells: string[];
}

/** A `state` says that a node leads, and may be repeated while it does. */
export type EventKind = 'start' | 'state' | 'end' | 'renew' | 'ignore';

/** One of the files of an election, or the lines of one kind in a program's log. */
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
  mode?: Mode;
  /** An `exit` ends a term if there is one. A `campaign` shows that any earlier term has ended, but not when. */
  kind: Exclude<EventKind, 'ignore'> | 'term' | 'exit' | 'campaign';
  time: number;
  /** Of a `term` that has one. */
  end?: number;
}

export interface LoggedTerm extends Pick<LogEntry, 'file' | 'line' | 'owner' | 'key' | 'token' | 'mode'> {
  start: number;
  /** Absent if the log never says that the term ended. */
  end?: number;
  /** The smallest step of `end`, if another row than the term's first gave it. */
  endResolution?: number;
  /** Of one without an end: when its node began to campaign again. */
  endedBy?: number;
  /** The last time at which the log shows it leading. */
  lastSeen: number;
  /** The log has only the end, so `start` is the latest that it can have been. */
  startUnknown?: true;
  /** The log has only renewals, so the node may have lost and won again unseen. */
  winUnlogged?: true;
  /** This is no term, but this many `work` lines outside the node's own terms. Each proves only its own moment. */
  workLines?: number;
  /** A win or a loss under the same name, which seems to be another process's. */
  namesake?: LogEntry;
  /** The call index of its operation in the log's history. */
  call: number;
}

export type LogPlace = Pick<LogEntry, 'file' | 'line'>;

export const placeOf = ({ file, line }: LogPlace): string =>
  file.name === undefined ? `line ${line}` : `line ${line} of ${file.name}`;

function termFrom({ file, line, owner, key, token, mode, time, end }: LogEntry): LoggedTerm {
  return { file, line, owner, key, token, mode, start: time, end, lastSeen: end ?? time, call: 0 };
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

  function close({ time, file }: LogEntry): void {
    if (open) [open.end, open.lastSeen, open.endResolution] = [time, time, file.resolution];
  }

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
    // A process that campaigns has no term to lose, so this is another's.
    if (last?.endedBy !== undefined) last.namesake = event;
    close(event);
    open = undefined;
  }

  function leave(event: LogEntry): void {
    const { kind, time } = event;
    // A node whose renewals stopped long before may have crashed, and come back as a standby.
    const ledUntilNow = open && (!open.winUnlogged || time - open.lastSeen <= silence);
    if (kind === 'exit' && ledUntilNow) close(event);
    else if (open) open.endedBy = time;
    open = unended = undefined;
  }

  function lead(event: LogEntry): void {
    const { time, kind } = event;
    // A node that never logged its win may not log its next one either.
    const goesOn = open && kind === 'renew' && (latest!.kind !== 'renew' || time - open.lastSeen <= silence);
    if (open && (goesOn || open.start === time)) return void (open.lastSeen = time);
    [latest, unended] = [event, open && kind === 'start' ? latest : undefined];
    terms.push((open = termFrom(event)));
    if (kind === 'renew') open.winUnlogged = true;
  }

  for (let [from, to] = [0, 0]; from < events.length; from = to) {
    while (to < events.length && events[to].time === events[from].time) to++;
    // Rows come in any order, so of events at one time, those that fit the node's state go first.
    const order = open
      ? ['renew', 'end', 'exit', 'campaign', 'start', 'state']
      : ['campaign', 'start', 'state', 'renew', 'end', 'exit'];
    for (const event of events.slice(from, to).sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind)))
      (event.kind === 'end' ? end : event.kind === 'exit' || event.kind === 'campaign' ? leave : lead)(event);
  }
  return terms;
}

export const nodeAndKey = ({ owner, key }: Pick<LogEntry, 'owner' | 'key'>): string => `${owner.length} ${owner}${key}`;

/** Ties are broken by content, so that the order of the rows changes nothing. */
export const byStart = (a: LoggedTerm, b: LoggedTerm): number =>
  a.start - b.start ||
  (a.workLines ?? 0) - (b.workLines ?? 0) ||
  a.lastSeen - b.lastSeen ||
  (a.owner < b.owner ? -1 : Number(a.owner > b.owner));

/** A node may read and write at once, as in a downgrade. Then each of its ends must say which of the two it ends. */
function byMode(events: LogEntry[]): LogEntry[][] {
  if (!events.every(({ mode }) => mode)) return [events];
  return (['read', 'write'] as const).map((mode) => events.filter((event) => event.mode === mode));
}

/** The terms that the rows show, in the order of their starts. */
export function termsOfEntries(entries: readonly LogEntry[]): LoggedTerm[] {
  const whole: LoggedTerm[] = [];
  const byNodeAndKey = new Map<string, LogEntry[]>();
  for (const entry of entries) {
    if (entry.kind === 'term') whole.push(termFrom(entry));
    else slot(byNodeAndKey, nodeAndKey(entry), () => []).push(entry);
  }
  const nodes = [...byNodeAndKey.values()].flatMap((events) => byMode(events.sort((a, b) => a.time - b.time)));
  const silence = longestSilence(nodes);
  return whole.concat(nodes.flatMap((events) => termsOfEvents(events, silence))).sort(byStart);
}
