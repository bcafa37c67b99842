import type { ByteReader } from './formats/byte-reader.ts';
import { bytesOf } from './formats/bytes.ts';
import { Edn } from './formats/edn.ts';
import { longestEvent } from './formats/format.ts';
import { JepsenLog } from './formats/jepsen-log.ts';
import { JsonLines } from './formats/json-lines.ts';
import { JsonObjects } from './formats/json.ts';
import { TextReader } from './formats/text-reader.ts';
import { BadHistory, type History } from './history.ts';
import { Pairing } from './pairing.ts';
import { textOf } from './text.ts';

/** How many characters at the start of a file decide its format, not counting white space before them. */
const opening = 4096;

function readerFor(text: string, pairing: Pairing): ByteReader {
  const start = text.trimStart();
  if (/^[^\n]*\r[^\r\n\0]/.test(start)) throw new BadHistory('lines end in CR alone; save the file with LF or CRLF', 1);
  if (/^(\{[ \t]*".*\}[ \t\r]*\n|$)/.test(start)) return new JsonLines(pairing);
  // JSON has no comments and no fences, and its reader says so.
  if (/^((# |\/\/|```).*\r?\n)?(\[\s*)?\{\s*"/.test(start)) return new TextReader(JsonObjects, pairing);
  // A log line may open with a bracket too, around its time or level.
  return new TextReader(/^([{(;]|#\S|\[\s*([[\]{(;#]|$))/.test(start) ? Edn : JepsenLog, pairing);
}

/** Holds the first bytes back until they show the format, and then hands everything to that format's reader. */
class AnyFormat implements ByteReader {
  readonly pairing = new Pairing();
  private reader: ByteReader | undefined;
  private held: Buffer[] = [];
  private heldBytes = 0;
  private wanted = opening;

  get line(): number {
    return this.reader?.line ?? textOf(Buffer.concat(this.held)).split('\n').length;
  }

  push(bytes: Buffer): void {
    if (this.reader) return this.reader.push(bytes);
    this.held.push(Buffer.from(bytes));
    this.heldBytes += bytes.length;
    if (this.heldBytes >= this.wanted) this.choose(this.heldBytes > longestEvent);
  }

  end(): void {
    if (!this.reader) this.choose(true);
    this.reader!.end();
  }

  private choose(now: boolean): void {
    const bytes = Buffer.concat(this.held);
    const text = textOf(bytes.subarray(0, longestEvent + opening));
    this.wanted = 2 * bytes.length;
    if (!now && text.trim().length < opening) return;
    this.held = [];
    this.reader = readerFor(text, this.pairing);
    this.reader.push(bytes);
  }
}

/**
 * Reads a history from a file, from standard input (`-`) or from a stream of bytes: JSON Lines, a JSON array, Jepsen's
 * EDN or its log lines, gzipped or not. Throws `BadHistory`, with the line, at what it cannot read.
 */
export async function readHistory(
  file: string | AsyncIterable<Uint8Array>,
  onProgress?: (operations: number) => void,
): Promise<History> {
  const reader = new AnyFormat();
  try {
    for await (const chunk of bytesOf(file)) {
      // A stream with an encoding gives strings, whatever its type says.
      reader.push(Buffer.isBuffer(chunk) ? chunk : Buffer.from(chunk));
      onProgress?.(reader.pairing.table.count);
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code?.startsWith('Z_')) throw new BadHistory(`the gzip data is damaged (${message})`, reader.line);
    throw error;
  }
  reader.end();
  return reader.pairing.history();
}

/** Reads a history from text, in any format that `readHistory` knows. */
export function parseHistory(text: string): History {
  const reader = new AnyFormat();
  reader.push(Buffer.from(text));
  reader.end();
  return reader.pairing.history();
}
