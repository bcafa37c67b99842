import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createGunzip, constants } from 'node:zlib';
import { Edn } from './formats/edn.ts';
import { longestEvent, tooLong, type Reader, type Sink } from './formats/format.ts';
import { JepsenLog } from './formats/jepsen-log.ts';
import { JsonLines, JsonObjects } from './formats/json.ts';
import { BadHistory, type Event, type History } from './history.ts';
import { Pairing } from './pairing.ts';
import { canonical } from './values.ts';

/** How much of the start of a file decides its format. */
const opening = 4096;

/** What bytes that are not UTF-8 decode to. */
const lostBytes = '\ufffd';

/** Lost bytes could make two different values equal. Elsewhere, as in an error's text, they do no harm. */
function refuseLostBytes(event: unknown, line: number): void {
  const { process, key, value } = Object(event) as Partial<Event>;
  if (!/nemesis/i.test(String(process)) && canonical([process, key, value]).includes(lostBytes)) {
    throw new BadHistory('this event has bytes that are not UTF-8, or their mark U+FFFD; save the file as UTF-8', line);
  }
}

function readerFor(text: string, sink: Sink): Reader {
  const start = text.trimStart();
  if (start.slice(0, 16).includes('\0')) throw new BadHistory('this is not UTF-8 text; save the file as UTF-8', 1);
  if (/^[^\n]*\r[^\r\n]/.test(start)) throw new BadHistory('lines end in CR alone; save the file with LF or CRLF', 1);
  if (/^(\{[ \t]*".*\}[ \t\r]*\n|$)/.test(start)) return new JsonLines(sink);
  if (/^(\[\s*)?\{\s*"/.test(start)) return new JsonObjects(sink);
  // A log line may open with a bracket too, around its time or level.
  if (/^([{(;]|#\S|\[\s*([[\]{(;#]|$))/.test(start)) return new Edn(sink);
  return new JepsenLog(sink);
}

/** Takes text in pieces of any size, and keeps only what no reader has finished with. */
class Intake {
  private readonly pairing = new Pairing();
  private reader: Reader | undefined;
  private text = '';
  private damaged = false;
  /** Waiting until an unfinished event's text has doubled keeps the work on a long one linear. */
  private wanted = opening;

  get line(): number {
    return (this.reader?.line ?? 1) + this.text.split('\n').length - 1;
  }

  push(text: string, last: boolean): History {
    const { pairing } = this;
    this.damaged ||= text.includes(lostBytes);
    // Joined, the two make one flat string, which is much faster to scan than what `+` makes.
    this.text = this.text.length > opening ? this.text + text : [this.text, text].join('');
    if (!last && this.text.length < this.wanted) return pairing.history;
    if (!last && this.reader === undefined && this.text.trim().length < opening && this.text.length <= longestEvent) {
      this.wanted *= 2;
      return pairing.history;
    }
    this.reader ??= readerFor(this.text, {
      add: (event, line) => {
        if (this.damaged) refuseLostBytes(event, line);
        pairing.add(event, line);
      },
      warn: (message) => pairing.history.warnings.push(message),
    });
    this.text = this.text.slice(this.reader.read(this.text, last));
    if (this.text.length > longestEvent) throw tooLong(this.reader.line);
    this.wanted = Math.min(2 * this.text.length, longestEvent + 1);
    return pairing.history;
  }
}

async function* unzipped(source: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const chunks = source[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  const whole = (async function* () {
    yield first.value;
    yield* { [Symbol.asyncIterator]: () => chunks };
  })();
  // No text starts with gzip's first byte. Errors reach the reader through the stream that it iterates.
  yield* first.value[0] === 0x1f
    ? pipeline(whole, createGunzip({ chunkSize: 16 * constants.Z_DEFAULT_CHUNK }), () => {})
    : whole;
}

/**
 * Reads a history from a file, from standard input (`-`) or from a stream of bytes: JSON Lines, a JSON array, Jepsen's
 * EDN or its log lines, gzipped or not. Throws `BadHistory`, with the line, at what it cannot read.
 */
export async function readHistory(
  file: string | AsyncIterable<Uint8Array>,
  onProgress?: (operations: number) => void,
): Promise<History> {
  const bytes =
    typeof file !== 'string' ? file : file === '-' ? process.stdin : createReadStream(file, { highWaterMark: 2 ** 18 });
  const intake = new Intake();
  const decoder = new StringDecoder();
  try {
    for await (const chunk of unzipped(bytes)) {
      const { operations } = intake.push(decoder.write(chunk as Buffer), false);
      onProgress?.(operations.length);
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code?.startsWith('Z_')) throw new BadHistory(`the gzip data is damaged (${message})`, intake.line);
    throw error;
  }
  return intake.push('', true);
}

/** Reads a history from text, in any format that `readHistory` knows. */
export function parseHistory(text: string): History {
  return new Intake().push(text, true);
}
