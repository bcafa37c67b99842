// From the bytes of a log to the lines as the program printed them.
import { stripVTControlCharacters } from 'node:util';
import { longestEvent } from '../../../../history/formats/format.ts';
import { BadHistory } from '../../../../history/history.ts';
import { textDecoder } from '../../../../history/text.ts';
import { isStructured, objectIn } from './fields.ts';

export interface PrintedLine {
  line: number;
  text: string;
  /** The time that Docker, the CRI or `kubectl logs --timestamps` gave it. */
  time: string | undefined;
  /** The pod and the container in kubectl's prefix. */
  prefix: string | undefined;
  /** The JSON around it, to which a log shipper may have added the pod or the host. */
  wrapper: Record<string, unknown> | undefined;
}

const kubectlPrefix = /^\[pod\/([^\s/\]]+\/[^\s\]]+)\] /;
const leadingTime = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(?:Z|[+-]\d\d:\d\d)) (?:(stdout|stderr) ([FP])(?: |$))?/;
/** Docker cuts lines at 16 KiB, which is at least this many characters. */
const shortestPart = 4000;

const tooLong = (line: number): BadHistory =>
  new BadHistory(`this line is longer than ${longestEvent / 2 ** 20} MiB, which is the limit`, line);

/** Takes the lines of one file out of their wrapping, and joins those that a container's runtime has cut into parts. */
export class Unwrapper {
  #line = 0;
  /** The beginning of a line, for each of the two streams. */
  readonly #parts = new Map<unknown, PrintedLine>();
  /** The number of the last line, if that is JSON which was cut off. */
  cutLine: number | undefined;

  /** Some lines at a time. */
  async *linesOf(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<PrintedLine[]> {
    const decode = textDecoder();
    let rest = '';
    // Held back, so that a last line without a line break comes with the lines before it.
    let lines: PrintedLine[] = [];
    for await (const piece of pieces) {
      const text = decode(piece, true);
      // A carriage return at the very end may be half of a line break.
      const end = text.lastIndexOf('\n') + 1 || text.slice(0, -2).lastIndexOf('\r') + 1;
      if (end > 0) {
        yield lines;
        lines = this.unwrap(rest + text.slice(0, end));
      }
      rest = end > 0 ? text.slice(end) : rest + text;
      if (rest.length > longestEvent) throw tooLong(this.#line + 1);
    }
    const last = [...this.unwrap(`${rest}\n`), ...this.#parts.values()];
    const text = last.at(-1)?.text ?? '';
    if (!rest.endsWith('\r') && text.startsWith('{"') && !objectIn(text)) this.cutLine = last.pop()!.line;
    yield lines.concat(last);
  }

  /** Leaves out what follows the last line break. */
  unwrap(text: string): PrintedLine[] {
    const lines: PrintedLine[] = [];
    for (const raw of text.split(text.includes('\r') ? /\r\r?\n|[\r\n]/ : '\n').slice(0, -1)) {
      const printed = this.#printed(raw);
      if (!printed) continue;
      if (printed.text.includes('\x1b')) printed.text = stripVTControlCharacters(printed.text);
      lines.push(printed);
    }
    return lines;
  }

  #printed(raw: string): PrintedLine | undefined {
    // Files that were joined keep their byte-order marks.
    const text = raw.charCodeAt(0) === 0xfeff ? raw.slice(1) : raw;
    const printed: PrintedLine = { line: ++this.#line, text, time: undefined, prefix: undefined, wrapper: undefined };
    const prefix = text.startsWith('[pod/') ? kubectlPrefix.exec(text) : null;
    if (prefix) [printed.prefix, printed.text] = [prefix[1], text.slice(prefix[0].length)];

    const wrapper = text.startsWith('{') && text.includes('"log":') ? objectIn(text) : undefined;
    if (typeof wrapper?.log === 'string' && typeof wrapper.time === 'string') {
      const { log, time, stream } = wrapper;
      [printed.text, printed.time, printed.wrapper] = [log.trimEnd(), time, wrapper];
      if (log.endsWith('\n') || log.length < shortestPart) return this.#joined(printed, stream, false);
      printed.text = log;
      return this.#joined(printed, stream, true);
    }

    const found = printed.text[10] === 'T' ? leadingTime.exec(printed.text) : null;
    if (!found) return printed;
    const [wrapping, time, fraction, stream, tag] = found;
    const inner = printed.text.slice(wrapping.length);
    // kubectl writes nanoseconds. Any other time before plain text is the program's own, which a pattern may expect.
    if (!stream && fraction?.length !== 10 && !isStructured(inner)) return printed;
    [printed.text, printed.time] = [inner, time];
    return stream ? this.#joined(printed, stream, tag === 'P') : printed;
  }

  #joined(part: PrintedLine, stream: unknown, more: boolean): PrintedLine | undefined {
    if (!more && this.#parts.size === 0) return part;
    const first = this.#parts.get(stream) ?? part;
    if (first !== part) first.text += part.text;
    if (first.text.length > longestEvent) throw tooLong(first.line);
    if (more) return void this.#parts.set(stream, first);
    this.#parts.delete(stream);
    return first;
  }
}
