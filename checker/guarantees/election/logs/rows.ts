import { pipeline } from 'node:stream/promises';
import { CsvError, Parser } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { JsonObjects } from '../../../history/formats/json.ts';
import { cutOff, type Sink } from '../../../history/formats/format.ts';
import { TextReader } from '../../../history/formats/text-reader.ts';
import { BadHistory, type Value } from '../../../history/history.ts';
import { bare } from '../../../history/spelling.ts';
import { textOf } from '../../../history/text.ts';
import { fieldsOf, isList } from '../../../history/values.ts';
import { rolesNamed, type ColumnNames } from './columns.ts';
import type { LogRow } from './terms.ts';

/** A log as text in columns, whatever its format was. */
export interface LogRows {
  header: LogRow;
  rows: LogRow[];
  warnings: string[];
  cutShort?: string;
}

/** How far down a file the header may be. */
const linesAboveHeader = 50;
const mostColumns = 1000;
const mostOddLines = 50_000;
const pieceBytes = 2 ** 14;
const longestRowKiB = 256;
const lineEnds = /(?<=\n|\r(?!\n))/;
const tooManyColumns = `this log has more than ${mostColumns} columns, which is the limit`;
const separators = [',', '\t', ';', '|'];

const csvOptions = { trim: true, relax_quotes: true, relax_column_count: true, record_delimiter: ['\r\n', '\n', '\r'] };

/** What databases and people put between and below the rows: rules, counts of rows, and comments. */
const isDecoration = (cells: readonly string[]): boolean =>
  cells.every((cell) => /^[-+=: ]*$/.test(cell)) ||
  (cells.length > 2 ? /^#+\s/ : /^#/).test(cells[0]) ||
  /^(```|\(\d+ rows?\)$|\d+ rows? in set)/.test(cells[0]);

function cellsOf(line: string, delimiter: string): string[] {
  try {
    return parse(line, { ...csvOptions, delimiter })[0] ?? [];
  } catch {
    // A title need not be valid CSV, and neither is a line that is split at the wrong separator.
    return [];
  }
}

function* piecesOf(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += pieceBytes) yield bytes.subarray(at, at + pieceBytes);
}

/** The line that names the most roles, with its separator and the number of characters above it. */
function headerOf(text: string, given: ColumnNames): LogRow & { delimiter: string; offset: number } {
  const lines = text.slice(0, 2 ** 16).split(lineEnds, linesAboveHeader);
  const readings = lines.flatMap((line, at) =>
    separators.map((delimiter) => {
      const cells = cellsOf(line, delimiter);
      const score = rolesNamed(cells.slice(0, mostColumns), given) + Number(cells.length > 2);
      return { line: at + 1, cells, delimiter, score };
    }),
  );
  const header = readings.reduce((best, reading) => (reading.score > best.score ? reading : best));
  if (header.cells.length > mostColumns) throw new BadHistory(tooManyColumns, header.line);
  return { ...header, offset: lines.slice(0, header.line - 1).join('').length };
}

async function csvRows(text: string, given: ColumnNames, onRow: (count: number) => void): Promise<LogRows> {
  const header = headerOf(text, given);
  const [rows, warnings]: [LogRow[], string[]] = [[], []];
  let oddLines = 0;
  const take = (cells: string[], line: number) => {
    // The parser is slow at each line whose width is not the header's.
    if (cells.length !== header.cells.length && ++oddLines > mostOddLines + 2 * rows.length)
      throw new BadHistory(`more than ${mostOddLines} lines are not rows of the log, which is the limit`, line);
    // Files that were joined repeat their header.
    if (cells.every((cell, at) => cell === header.cells[at])) return;
    if (cells.length > 2 && /^#+[^\s#]/.test(cells[0])) {
      throw new BadHistory(
        'this row starts with "#", so it could be a comment or data; put a space after the "#" of a comment, or ' +
          'put another column first',
        line,
      );
    }
    if (isDecoration(cells)) return;
    if (cells.length > header.cells.length && cells.slice(header.cells.length).some((cell) => cell !== '')) {
      throw new BadHistory(`this row has ${cells.length} fields, but the header has ${header.cells.length}`, line);
    }
    // A copy has no spare capacity, which saves a third of the memory.
    onRow(rows.push({ line, cells: cells.slice() }));
  };
  // The parser can number the lines itself, but takes twice as long then.
  let line = header.line;
  const parser = new Parser({ ...csvOptions, delimiter: header.delimiter });
  parser.on('data', (cells: string[]) => {
    try {
      take(cells, line);
      for (const cell of cells) {
        if (!cell.includes('\n')) continue;
        const breaks = cell.split('\n').length - 1;
        const holdsRows = cell.split(header.delimiter).length - 1 === breaks * (header.cells.length - 1);
        if (holdsRows && warnings.length === 0) {
          warnings.push(
            `a quoted field that begins on line ${line} holds what looks like a row; if its quote is a stray one, that row was lost`,
          );
        }
        line += breaks;
      }
      line++;
    } catch (error) {
      parser.destroy(error as Error);
    }
  });
  function* limited(pieces: Iterable<Buffer>): Generator<Buffer> {
    let [seen, bytes] = [line, 0];
    for (const piece of pieces) {
      [seen, bytes] = [line, line === seen ? bytes + pieceBytes : 0];
      if (bytes > longestRowKiB * 1024) {
        throw new BadHistory(
          `this row is longer than ${longestRowKiB} KiB, which is the limit, or has a quote that is never closed`,
          line,
        );
      }
      yield piece;
    }
  }
  try {
    await pipeline(limited(piecesOf(Buffer.from(text.slice(header.offset)))), parser);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const problem = error.code === 'CSV_QUOTE_NOT_CLOSED' ? 'a quote is never closed' : error.message.split(':')[0];
    throw new BadHistory(`this is not valid CSV (${problem.toLowerCase()})`, line);
  }
  // A last row that lacks both fields and its line break was cut off.
  const [before = header, last] = [rows.at(-2), rows.at(-1)];
  if (last?.line !== line - 1 || /[\r\n]/.test(text.at(-1)!) || last.cells.length >= before.cells.length)
    return { header, rows, warnings };
  return { header, rows: rows.slice(0, -1), warnings, cutShort: cutOff(last.line) };
}

function jsonRows(bytes: Buffer, onRow: (count: number) => void): LogRows {
  const places = new Map<string, number>();
  const [rows, warnings]: [LogRow[], string[]] = [[], []];
  const add = (found: unknown, line: number) => {
    const fields = Object.entries(fieldsOf(found as Value));
    if (fields.length === 0) throw new BadHistory('this row has no fields', line);
    // An export may wrap its rows, as in `{"terms": [...]}`.
    const wrapped = fields.filter(([, field]) => isList(field) && typeof field[0] === 'object');
    if (
      wrapped.length === 1 &&
      rolesNamed(
        fields.map(([name]) => name),
        [],
      ) < 3
    ) {
      return (wrapped[0][1] as Value[]).forEach((row) => add(row, line));
    }
    const cells: string[] = [];
    for (const [name, field] of fields) {
      const place = places.get(name.toLowerCase()) ?? header.cells.push(name) - 1;
      if (place === mostColumns) throw new BadHistory(tooManyColumns, line);
      places.set(name.toLowerCase(), place);
      cells[place] = bare(field ?? '').trim();
    }
    onRow(rows.push({ line, cells }));
  };
  const header: LogRow = { line: 1, cells: [] };
  const sink: Sink = { add, warnings };
  const reader = new TextReader(JsonObjects, sink);
  for (const piece of piecesOf(bytes)) reader.push(piece);
  reader.end();
  return { header, rows, warnings, cutShort: sink.cutShort };
}

/** How many roles the likeliest header of a CSV text names. */
export const rolesInHeader = (text: string, given: ColumnNames): number =>
  rolesNamed(headerOf(text, given).cells, given);

export const isJson = (opening: string): boolean => /^\s*((#|\/\/|```).*\r?\n)?(\[\s*)?(\{|\])/.test(opening);

/** Reads CSV with any usual separator, JSON Lines or a JSON array. `onRow` hears of each row, and may throw. */
export async function rowsOf(bytes: Buffer, given: ColumnNames, onRow: (count: number) => void): Promise<LogRows> {
  return isJson(textOf(bytes.subarray(0, 2 ** 16))) ? jsonRows(bytes, onRow) : csvRows(textOf(bytes), given, onRow);
}
