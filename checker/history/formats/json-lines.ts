import { BadHistory } from '../history.ts';
import type { Pairing } from '../pairing.ts';
import { lostBytes, textOf } from '../text.ts';
import type { ByteReader } from './byte-reader.ts';
import { cutOff, longestEvent, refuseLostBytes, tooLong } from './format.ts';
import { parseEvent, valueEnd } from './json.ts';
import { PlainLines } from './plain-lines.ts';

const lineFeed = 10;
/** UTF-8 takes up to three bytes for what JavaScript counts as a character. */
const longestLineBytes = 3 * longestEvent;

/** A buffer gives its positions as doubles, at which V8 would throw away the compiled loop again and again. */
const afterLineFeed = (position: number): number => (position + 1) | 0;

/** One JSON object a line. */
export class JsonLines implements ByteReader {
  line = 1;
  private readonly plain: PlainLines;
  /** The start of a line whose end has not come yet. */
  private partial: Buffer[] = [];
  private partialBytes = 0;
  /** What is wrong with a line that stops in the middle of its event. If no other follows, a crash cut it. */
  private unclosed: BadHistory | undefined;

  constructor(private readonly pairing: Pairing) {
    this.plain = new PlainLines(pairing.table);
  }

  push(bytes: Buffer): void {
    const end = afterLineFeed(bytes.lastIndexOf(lineFeed));
    let at = 0;
    if (end > 0 && this.partial.length > 0) {
      at = afterLineFeed(bytes.indexOf(lineFeed));
      this.takePartial(bytes.subarray(0, at));
    }
    const { plain, pairing } = this;
    plain.use(bytes);
    while (at < end) {
      let next = this.unclosed ? -1 : plain.read(at);
      if (next >= 0 && next - at <= longestEvent) pairing.addCoded(plain.event, this.line++);
      else if (bytes[at] === lineFeed) [next, this.line] = [at + 1, this.line + 1];
      else this.take(textOf(bytes.subarray(at, (next = afterLineFeed(bytes.indexOf(lineFeed, at))))));
      at = next;
    }
    if (end === bytes.length) return;
    this.partial.push(Buffer.from(bytes.subarray(end)));
    this.partialBytes += bytes.length - end;
    if (this.partialBytes > longestLineBytes) throw tooLong(this.line);
  }

  end(): void {
    this.takePartial(Buffer.alloc(0));
    if (this.unclosed) this.pairing.cutShort = cutOff(this.unclosed.line!);
  }

  private takePartial(rest: Buffer): void {
    const text = textOf(Buffer.concat([...this.partial, rest]));
    [this.partial, this.partialBytes] = [[], 0];
    this.take(text);
  }

  private take(whole: string): void {
    const [text, line] = [whole.trim(), this.line++];
    if (text === '') return;
    if (this.unclosed) throw this.unclosed;
    if (text.length > longestEvent) throw tooLong(line);
    let event;
    try {
      event = parseEvent(text, line);
    } catch (error) {
      if (!(error instanceof BadHistory && text.startsWith('{') && valueEnd(text, 0) === -1)) throw error;
      this.unclosed = error;
      return;
    }
    if (text.includes(lostBytes)) refuseLostBytes(event, line);
    this.pairing.add(event, line);
  }
}
