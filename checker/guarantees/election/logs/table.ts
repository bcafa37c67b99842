// A log with a row for each term or event, in CSV or JSON.
import { BadHistory } from '../../../history/history.ts';
import { shown } from '../../../history/values.ts';
import { slot } from '../../../slot.ts';
import type { Mode } from '../holders/coexist.ts';
import { eventKindOf, meaningOf, modeOf, placesOf, unitDigitsOf } from './columns.ts';
import type { LogReading } from './reading.ts';
import { rowsOf } from './rows.ts';
import type { EventKind, LogFile } from './terms.ts';
import { LogTimes } from './times.ts';

/** How exports spell a missing value. */
const missing = /^(|null|nil|none|n\/?a|nan|nat|-+|—|\\N|infinity)$/i;

function modeIn(word: string, mayLack: boolean, line: number): Mode | undefined {
  const mode = modeOf(word);
  if (mode || (mayLack && missing.test(word))) return mode;
  throw new BadHistory(`the mode ${shown(word)} is not known; write read or write`, line);
}

/** Returns how many columns make up the key, or undefined if the table has no entries. */
export async function readTable(
  bytes: Buffer,
  name: string | undefined,
  reading: LogReading,
  onRow: (count: number) => void,
): Promise<number | undefined> {
  const { entries, format } = reading;
  const { columns = [], zone } = format;
  const { header, rows, warnings, cutShort } = await rowsOf(bytes, columns, (count) => onRow(entries.length + count));
  if (cutShort) reading.noteCut(name, cutShort);
  if (header.cells.length === 0 && rows.length === 0) return undefined;

  const places = placesOf(header, rows, columns);
  const timePlaces = [places.time, places.start, places.end].flat();
  function* allTimes(): Iterable<string> {
    for (const { cells } of rows) for (const place of timePlaces) yield cells[place] ?? '';
  }
  const times = new LogTimes(zone, allTimes, unitDigitsOf(timePlaces.map((place) => header.cells[place])));
  const file: LogFile = {
    name,
    resolution: Infinity,
    ofRenewals: places.start.some((place) => meaningOf(header.cells[place], columns) === 'renew'),
    unused: new Map(places.unused.map((place) => [header.cells[place].toLowerCase(), place])),
  };
  const timeIn = (text: string, line: number): number => {
    const time = times.read(text, line);
    file.resolution = Math.min(file.resolution, times.step);
    reading.clock.check(time, times.offset !== undefined, { file, line });
    return time;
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
    const owner = reading.nodes.of(cell(places.who), line);
    const key = places.key.length === 0 ? null : reading.keys.of(cell(places.key), line);
    const mode = places.mode.length === 0 ? undefined : modeIn(cell(places.mode), kind === 'end', line);
    const [from, to, token] = [
      cell(kind === 'term' ? places.start : places.time),
      cell(places.end),
      cell(places.token),
    ];
    const time = timeIn(from, line);
    const end = missing.test(to) ? undefined : timeIn(to, line);
    if (end !== undefined && end < time) {
      throw new BadHistory(`this term ends at ${shown(to)}, before it starts at ${shown(from)}`, line);
    }
    entries.push({ file, line, cells, owner, key, token: missing.test(token) ? null : token, mode, kind, time, end });
  }
  for (const column of file.unused.keys()) reading.unused.add(column);
  for (const warning of [...warnings, ...times.warnings]) reading.warn(name, warning);
  return entries.at(-1)?.file === file ? places.key.length : undefined;
}
