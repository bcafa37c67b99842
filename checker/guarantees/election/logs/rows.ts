import { pipeline } from 'node:stream/promises';
import { CsvError, Parser } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { JsonObjects } from '../../../history/formats/json.ts';
import { refuseOtherEncodings } from '../../../history/formats/format.ts';
import { TextReader } from '../../../history/formats/text-reader.ts';
import { BadHistory, type Value } from '../../../history/history.ts';
import { bare } from '../../../history/spelling.ts';
import { fieldsOf, isList } from '../../../history/values.ts';
import { rolesNamed, type ColumnNames } from './columns.ts';

export interface LogRow {
  line: number;
  cells: string[];
}

/** A log as text in columns, whatever its format was. */
export interface LogRows {
  header: LogRow;
  rows: LogRow[];
  warnings: string[];
}

/** How far down a file the header may be. */
const linesAboveHeader = 50;
const lineEnds = /(?<=\n|\r(?!\n))/;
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
  for (let at = 0; at < bytes.length; at += 2 ** 16) yield bytes.subarray(at, at + 2 ** 16);
}

async function csvRows(
  bytes: Buffer,
  opening: string,
  given: ColumnNames,
  onRow: (count: number) => void,
): Promise<LogRows> {
  const lines = opening.split(lineEnds, linesAboveHeader);
  const readings = lines.flatMap((text, at) =>
    separators.map((delimiter) => {
      const cells = cellsOf(text, delimiter);
      return { line: at + 1, cells, delimiter, score: rolesNamed(cells, given) + Number(cells.length > 2) };
    }),
  );
  const header = readings.reduce((best, reading) => (reading.score > best.score ? reading : best));
  const [rows, warnings]: [LogRow[], string[]] = [[], []];
  const take = (cells: string[], line: number) => {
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
  // Latin-1 has a character for each byte, so the lengths of these lines are their sizes.
  const above = bytes.toString('latin1', 0, 2 ** 18).split(lineEnds, header.line - 1);
  // The parser can number the lines itself, but takes twice as long then.
  let line = header.line;
  const parser = new Parser({ ...csvOptions, delimiter: header.delimiter, bom: true });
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
  try {
    await pipeline(piecesOf(bytes.subarray(above.join('').length)), parser);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const problem = error.code === 'CSV_QUOTE_NOT_CLOSED' ? 'a quote is never closed' : error.message.split(':')[0];
    throw new BadHistory(`this is not valid CSV (${problem.toLowerCase()})`, line);
  }
  return { header, rows, warnings };
}

function jsonRows(bytes: Buffer, onRow: (count: number) => void): LogRows {
  const places = new Map<string, number>();
  const [rows, warnings]: [LogRow[], string[]] = [[], []];
  const add = (found: unknown, line: number) => {
    const fields = Object.entries(fieldsOf(found as Value));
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
      places.set(name.toLowerCase(), place);
      cells[place] = bare(field ?? '').trim();
    }
    onRow(rows.push({ line, cells }));
  };
  const header: LogRow = { line: 1, cells: [] };
  const reader = new TextReader(JsonObjects, { add, warnings });
  for (const piece of piecesOf(bytes)) reader.push(piece);
  reader.end();
  return { header, rows, warnings };
}

/** Reads CSV with any usual separator, JSON Lines or a JSON array. `onRow` hears of each row, and may throw. */
export async function rowsOf(bytes: Buffer, given: ColumnNames, onRow: (count: number) => void): Promise<LogRows> {
  const opening = new TextDecoder().decode(bytes.subarray(0, 2 ** 16));
  refuseOtherEncodings(opening);
  return /^\s*(\[\s*)?(\{|\])/.test(opening) ? jsonRows(bytes, onRow) : csvRows(bytes, opening, given, onRow);
}
