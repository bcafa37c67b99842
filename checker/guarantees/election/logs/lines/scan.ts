// Finds the lines that matter in the log of a program, and keeps only those.
import { cutOff } from '../../../../history/formats/format.ts';
import { BadHistory } from '../../../../history/history.ts';
import { slot } from '../../../../slot.ts';
import { isGiven, type ColumnNames } from '../columns.ts';
import type { LogReading } from '../reading.ts';
import type { LogEntry, LogFile } from '../terms.ts';
import { clientGoEvent, isOfClientGo, ProcessLeases, type ClientGoKind } from './client-go.ts';
import { Calendar, LineClock, stampOfLine, type SourceClock, type TimeForm } from './dating.ts';
import { fieldsOfLine, messageFields, type LineFields } from './fields.ts';
import { stampIn, timeFields } from './line-time.ts';
import { LinePatterns, SlowPattern, type PatternName } from './patterns.ts';
import { Unwrapper, type PrintedLine } from './wrapping.ts';
import { fieldsWithRole, group, namingOf, sourceName, type Source, type Writer } from './writers.ts';

type LineKind = LogEntry['kind'] | 'work';

export interface ScannedSource extends Source, SourceClock {
  /** Its first lines that matched, with their numbers, by which a copy of it is known. */
  firstLines: string[];
}

/** Lines of one writer that are alike in all but their times and fields. */
export interface LineSeries {
  file: LogFile;
  kind: LineKind;
  key: string | undefined;
  form: TimeForm;
  times: number[];
  lines: number[];
  /** For each line, unless they are of work. */
  cells: string[][];
}

export interface ScannedWriter extends Writer {
  source: ScannedSource;
  series: Map<string, LineSeries>;
  leases: ProcessLeases;
}

interface Found {
  at: number;
  kind: LineKind | ClientGoKind;
  who?: string;
  key?: string;
  /** It is one of client-go's, whose fields say no more. */
  isKnown?: true;
}

/** What is kept while one file is read. */
interface FileScan {
  nth: number;
  toldAs: string | undefined;
  source: string;
  clock: LineClock;
  /** An operator's wins have microseconds from klog, and its other lines whole seconds from zap. */
  ofKinds: Map<LineKind, LogFile>;
  unused: LogFile['unused'];
  /** The lines at hand. */
  lines: readonly PrintedLine[];
}

const kinds = { won: 'start', lost: 'end', work: 'work' } as const satisfies Record<PatternName, LineKind>;
const mostFields = 100;
const linesCompared = 20;

/** A part of a string keeps the whole of it in memory, and here that is half a megabyte. */
const copyOf: <Text>(text: Text) => Text = structuredClone;

export class LogScanner {
  readonly writers: ScannedWriter[] = [];
  readonly calendar: Calendar;
  readonly matched = new Set<PatternName>();
  /** The files that have lines, but none that matched. */
  readonly silentFiles: string[] = [];
  readonly #readsClientGo: boolean;
  readonly #patterns: LinePatterns | undefined;
  readonly #columns: ColumnNames;
  readonly #sources = new Map<string, ScannedSource & { writers: Map<string, ScannedWriter> }>();
  files = 0;
  #count = 0;

  constructor(private readonly reading: LogReading) {
    const { patterns, columns = [] } = reading.format;
    this.calendar = new Calendar(reading);
    this.#readsClientGo = isOfClientGo(patterns);
    this.#patterns = patterns && new LinePatterns(patterns);
    this.#columns = columns;
  }

  async scan(
    pieces: AsyncIterable<Uint8Array>,
    name: string,
    toldAs: string | undefined,
    onRow: (count: number) => void,
  ) {
    const clock = new LineClock(() => scan.lines);
    const scan: FileScan = {
      nth: this.files++,
      toldAs,
      source: sourceName(name),
      clock,
      ofKinds: new Map(),
      unused: new Map(),
      lines: [],
    };
    const unwrapper = new Unwrapper();
    for await (scan.lines of unwrapper.linesOf(pieces)) {
      for (const [nth, found] of this.#find(scan.lines).entries()) this.#keep(found, scan, nth < linesCompared);
      onRow(this.#count);
    }
    if (scan.ofKinds.size === 0) this.silentFiles.push(name);
    if (unwrapper.cutLine) this.reading.noteCut(toldAs, cutOff(unwrapper.cutLine));
  }

  #find(lines: readonly PrintedLine[]): Found[] {
    const found: Found[] = [];
    try {
      for (const { at, name, who, key } of this.#patterns?.match(lines.map(({ text }) => text)) ?? []) {
        if (name === 'lost' && found.at(-1)?.at === at)
          throw new BadHistory('this line matches both "won" and "lost"; make the patterns stricter', lines[at].line);
        this.matched.add(name);
        found.push({ at, kind: kinds[name], who, key });
      }
    } catch (error) {
      throw error instanceof SlowPattern ? new BadHistory(error.message, lines[error.at].line) : error;
    }
    if (!this.#readsClientGo) return found;
    const { won, lost } = this.reading.format.patterns ?? {};
    const ofTerms = new Map(found.filter(({ kind }) => kind !== 'work').map((one) => [one.at, one]));
    for (let at = 0; at < lines.length; at++) {
      const event = clientGoEvent(lines[at].text);
      if (!event) continue;
      // A user's pattern decides which lines begin and end a term. The line itself names the lease.
      const matched = ofTerms.get(at);
      if (matched && event.kind !== 'boot')
        Object.assign(matched, event, event.kind !== 'exit' && { kind: matched.kind });
      else if (!(event.kind === 'start' && won) && !(event.kind === 'end' && lost)) found.push({ at, ...event });
    }
    return found.sort((a, b) => a.at - b.at);
  }

  #keep({ at, kind, who, key, isKnown }: Found, scan: FileScan, isEarly: boolean): void {
    const { line, text, prefix, wrapper } = scan.lines[at];
    const fields = fieldsOfLine(text, wrapper);
    const source = this.#source(prefix, scan.source);
    const naming = who ? { by: group, name: who } : namingOf(text, fields, this.#columns, source);
    const id = `${naming.by} ${naming.name}`;
    const pid = kind === 'work' ? '' : (/^[IWEF]\d{4} \S+ +(\d+)/.exec(text)?.[1] ?? '');
    if (kind === 'boot') return source.writers.get(id)?.leases.note(kind, key, pid);

    const { toldAs: name, unused } = scan;
    const file = slot(scan.ofKinds, kind, () => ({ name, resolution: Infinity, ofRenewals: false, unused }));
    const cells = [prefix ?? scan.source, pid];
    if (kind !== 'work' && !isKnown && !this.#addFields(cells, fields, naming.by, file)) return;
    const { time, form } = this.#timeOf(at, fields, scan, file, source, isEarly);
    if (source.firstLines.length < linesCompared)
      source.firstLines.push(copyOf(`${line} ${time} ${text.slice(0, 1000)}`));

    const writer = slot(source.writers, id, () => {
      const first = { file, line };
      this.writers.push({
        ...copyOf(naming),
        source,
        first,
        hasTerms: false,
        series: new Map(),
        leases: new ProcessLeases(),
      });
      return this.writers.at(-1)!;
    });
    writer.hasTerms ||= kind !== 'work';
    if (isKnown && kind !== 'work') writer.leases.note(kind, key, pid);
    const named =
      key ||
      fieldsWithRole(fields, this.#columns, 'key')
        .map((field) => fields.get(field))
        .join('/');
    for (const lock of named ? [named] : writer.leases.of(kind)) {
      const series = slot(writer.series, `${scan.nth} ${kind} ${form} ${lock}`, () => ({
        file,
        kind,
        key: copyOf(lock),
        form,
        times: [],
        lines: [],
        cells: [],
      }));
      if (kind !== 'work') series.cells.push(copyOf(cells));
      series.times.push(time);
      series.lines.push(line);
    }
    this.#count++;
  }

  /** Looking for a time's offset is slow, and an offset seldom changes, so that is done only if the line `isEarly`. */
  #timeOf(
    at: number,
    fields: LineFields,
    { lines, clock }: FileScan,
    file: LogFile,
    source: ScannedSource,
    isEarly: boolean,
  ) {
    const { line, text, prefix } = lines[at];
    const [timeField] = fieldsWithRole(fields, this.#columns, 'time');
    const stamp = timeField ? stampIn(fields.get(timeField)!) : stampOfLine(lines[at], fields);
    if (!stamp && /^\s*(\{\s*)?"/.test(text) && fields.size === 0)
      throw new BadHistory(
        'this line matches, but is not a whole JSON object; write one on each line, as jq -c does',
        line,
      );
    const { time, form, step } = clock.read(stamp, line);
    file.resolution = Math.min(file.resolution, step);
    this.calendar.note(time, form, stamp!, source, { file, line });
    if (form !== 'whole' && (isEarly || source.firstLines.length < linesCompared)) {
      const beside = lines.slice(Math.max(at - 3, 0), at + 4).filter((other) => other.prefix === prefix);
      const offset = clock.offsetBeside(time, beside);
      if (offset !== undefined) source.offsets.add(offset);
    }
    return { time, form };
  }

  #source(prefix: string | undefined, file: string) {
    const name = prefix ?? file;
    const known = this.#sources.get(name);
    if (known) return known;
    const source = {
      name: copyOf(name),
      isContainer: prefix !== undefined,
      offsets: new Set<number>(),
      firstLines: [],
      writers: new Map(),
    };
    return slot(this.#sources, source.name, () => source);
  }

  /** A field without a role is judged as a column is. Returns false if `--columns ignore=WORD` leaves the line out. */
  #addFields(cells: string[], fields: LineFields, by: string, { unused }: LogFile): boolean {
    for (const [name, value] of fields) {
      if ([by.split(' '), timeFields, messageFields].some((names) => names.includes(name))) continue;
      if (isGiven(name, this.#columns) || (unused.size === mostFields && !unused.has(name))) continue;
      if (isGiven(value, this.#columns, 'ignore')) return false;
      if (!unused.has(name)) unused.set(copyOf(name), unused.size + 2);
      cells[unused.get(name)!] = value;
    }
    return true;
  }
}
