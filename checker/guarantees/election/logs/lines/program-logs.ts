// Logs as programs write them, in which a few lines among many tell of the election.
import { shown } from '../../../../history/values.ts';
import { slot } from '../../../../slot.ts';
import { hasShape, meaningOf } from '../columns.ts';
import type { LogFormat, LogReading } from '../reading.ts';
import { isJson, rolesInHeader } from '../rows.ts';
import { placeOf, type LogEntry, type LogPlace } from '../terms.ts';
import { clientGoEvent, untilExits } from './client-go.ts';
import { fieldsOfLine, messageFields } from './fields.ts';
import { patternNames } from './patterns.ts';
import { LogScanner, type LineSeries, type ScannedSource } from './scan.ts';
import { withStates } from './states.ts';
import { Unwrapper } from './wrapping.ts';
import { group, nodesOf } from './writers.ts';

/** Tells a program's log from a table by its beginning. */
export function isProgramLog(opening: string, { patterns, columns = [] }: LogFormat): boolean {
  if (patterns || opening.trim() === '') return patterns !== undefined;
  const lines = new Unwrapper().unwrap(`${opening}\n`);
  if (!isJson(opening)) {
    const roles = rolesInHeader(opening, columns);
    return roles < 2 || (roles === 2 && lines.some(({ text }) => clientGoEvent(text)));
  }
  return lines.some(({ text, wrapper }) => {
    const fields = fieldsOfLine(text, wrapper);
    const message = messageFields.find((name) => fields.has(name));
    const others = [...fields.keys()].filter((name) => name !== message);
    // In a table, a message stands beside an event or is one.
    if (hasShape(others, columns) || columns.some(([role]) => role === 'start' || role === 'event')) return false;
    return message === undefined ? wrapper || clientGoEvent(text) : !meaningOf(fields.get(message)!, columns);
  });
}

/** Lines that are alike, with the node that wrote them. */
interface NodeSeries extends LineSeries {
  owner: string;
  source: ScannedSource;
}

const firstOf = ({ file, lines }: LineSeries): LogPlace => ({ file, line: lines[0] });

/** The same lines under two names would be two leaders all the time. */
function refuseCopies(all: readonly NodeSeries[]): void {
  const byFirstLine = new Map<string, NodeSeries>();
  for (const series of all) {
    const { source, owner } = series;
    const other = slot(byFirstLine, source.firstLines[0], () => series);
    if (other.source === source || other.owner === owner || source.isContainer || owner !== source.name) continue;
    if (source.firstLines.every((line, at) => line === (other.source.firstLines[at] ?? line)))
      throw new Error(
        `${other.source.name} and ${source.name} have the same lines, so one seems to be a copy; give only one`,
      );
  }
}

/** One name in two files is one process only if the one file ends before the other begins. */
function sharedName(all: readonly NodeSeries[]): string | undefined {
  const nodes = new Map<string, Map<string | undefined, { from: number; to: number; place: LogPlace }>>();
  for (const series of all) {
    const files = slot(nodes, series.owner, () => new Map());
    const span = slot(files, series.file.name, () => ({ from: Infinity, to: -Infinity, place: firstOf(series) }));
    for (const time of series.times) [span.from, span.to] = [Math.min(span.from, time), Math.max(span.to, time)];
  }
  for (const [owner, files] of nodes) {
    const spans = [...files.values()].sort((a, b) => a.from - b.from);
    const at = spans.findIndex(({ from }, nth) => nth > 0 && from < spans[nth - 1].to);
    if (at < 0) continue;
    return (
      `${owner} wrote to two files at once (${placeOf(spans[at - 1].place)} and ${placeOf(spans[at].place)}), so two ` +
      `processes may share that name; tell them apart with a group ${group}, or join the files of one process`
    );
  }
  return undefined;
}

/** A time in whole seconds may seem to precede a finer one on an earlier line. Then it is at least that. */
function keepOrderOfLines(entries: LogEntry[]): void {
  const latest = new Map<string, number>();
  for (const entry of entries.toSorted((a, b) => a.line - b.line)) {
    const [writer, { time, file }] = [`${entry.file.name}\n${entry.owner}`, entry];
    const before = latest.get(writer) ?? time;
    if (time < before && before < time + file.resolution) entry.time = before;
    latest.set(writer, entry.time);
  }
}

/** The logs of programs among the files of one election. */
export class ProgramLogs {
  readonly #scanner: LogScanner;

  constructor(private readonly reading: LogReading) {
    this.#scanner = new LogScanner(reading);
  }

  add(...file: Parameters<LogScanner['scan']>): Promise<void> {
    return this.#scanner.scan(...file);
  }

  /** Adds what the logs say to the reading. Throws where they could be read in two ways. */
  finish(): void {
    const { reading } = this;
    const all = this.#series();
    this.#noteSilence(all);
    refuseCopies(all);
    const keysOf = this.#keyFinder(all);
    const entries: LogEntry[] = [];
    for (const series of all) {
      const { file, owner, kind, times, lines, cells } = series;
      for (const column of file.unused.keys()) reading.unused.add(column);
      for (const key of keysOf(series)) {
        if (kind === 'work') reading.work.push({ file, owner, key, times, lines });
        else
          for (const [at, time] of times.entries())
            entries.push({ file, line: lines[at], cells: cells[at], owner, key, token: null, kind, time });
      }
    }
    keepOrderOfLines(entries);
    for (const entry of reading.format.patterns?.lost ? withStates(entries) : untilExits(entries))
      reading.entries.push(entry);

    const isAnonymous = ({ owner, source }: NodeSeries) => owner === source.name && !source.isContainer;
    if (all.length > 0 && all.every((series) => isAnonymous(series) && series.file.name === undefined)) {
      reading.doubts.push(
        `no line says who wrote it, so all were taken for one node's; give each node's log as a file, or use ` +
          `kubectl logs --prefix, a group ${group} or --columns who=FIELD`,
      );
    }
    const shared = sharedName(all);
    if (shared) reading.doubts.push(shared);
  }

  /** The lines that were kept, with their nodes and their whole times. */
  #series(): NodeSeries[] {
    const { writers, calendar } = this.#scanner;
    const { nodes, keys, format } = this.reading;
    const names = nodesOf(writers, format.columns ?? []);
    const complete = calendar.completer();
    return writers.flatMap((writer) =>
      [...writer.series.values()].flatMap((series): NodeSeries | [] => {
        const { file, key, form, times, lines } = series;
        if (times.length === 0) return [];
        for (const [at, time] of times.entries())
          times[at] = complete(time, form, writer.source, { file, line: lines[at] });
        const owner = nodes.of(names.get(writer)!, lines[0]);
        return { ...series, owner, key: key && keys.of(key, lines[0]), source: writer.source };
      }),
    );
  }

  #noteSilence(all: readonly NodeSeries[]): void {
    const { matched, silentFiles } = this.#scanner;
    const { format, doubts, warnings } = this.reading;
    const { patterns } = format;
    if (!patterns && silentFiles.length > 0 && all.every(({ kind }) => kind === 'exit')) {
      throw new Error(
        `${silentFiles[0]} has no line of client-go's election, and is no table with who, start and end; give patterns ` +
          'for its lines with --won and --lost, or name its columns with --columns',
      );
    }
    for (const name of patternNames) {
      if (patterns?.[name] !== undefined && !matched.has(name))
        doubts.push(`the "${name}" pattern ${shown(patterns[name])} matched no line`);
    }
    if (silentFiles.length > 0 && all.length > 0) {
      const what = patterns ? 'matches a pattern' : "is of client-go's election";
      warnings.push(`no line ${what} in ${shown(silentFiles, 200)}, as if that node had never led`);
    }
  }

  /** A line that names no lock is of the only one that its node has. An exit is of all of them. */
  #keyFinder(all: readonly NodeSeries[]): (series: NodeSeries) => (string | null)[] {
    const keysOfNodes = new Map<string, Set<string>>();
    for (const { owner, key } of all) if (key) slot(keysOfNodes, owner, () => new Set()).add(key);
    const everyKey = new Set(all.flatMap(({ key }) => key ?? []));
    return (series) => {
      if (series.key) return [series.key];
      if (series.kind === 'exit') return everyKey.size === 0 ? [null] : [...(keysOfNodes.get(series.owner) ?? [])];
      const [key = null, other] = keysOfNodes.get(series.owner) ?? everyKey;
      if (other === undefined) return [key];
      throw new Error(
        `${placeOf(firstOf(series))} does not say whether it is of ${shown(key)} or ${shown(other)}; give every pattern a group (?<key>…)`,
      );
    };
  }
}
