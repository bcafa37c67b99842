import { lostBytes, textDecoder } from '../text.ts';
import type { ByteReader } from './byte-reader.ts';
import { longestEvent, refuseLostBytes, tooLong, type Reader, type Sink } from './format.ts';

/** Decodes bytes for a reader of text, and keeps only the text that the reader has not finished with. */
export class TextReader implements ByteReader {
  private readonly decode = textDecoder();
  private readonly reader: Reader;
  private text = '';
  private damaged = false;
  /** Waiting until an unfinished event's text has doubled keeps the work on a long one linear. */
  private wanted = 0;

  constructor(Format: new (sink: Sink) => Reader, sink: Sink) {
    this.reader = new Format({
      add: (event, line) => {
        if (this.damaged) refuseLostBytes(event, line);
        sink.add(event, line);
      },
      warnings: sink.warnings,
      set cutShort(how: string) {
        sink.cutShort ??= how;
      },
    });
  }

  get line(): number {
    return this.reader.line + this.text.split('\n').length - 1;
  }

  push(bytes: Buffer): void {
    const text = this.decode(bytes, true);
    this.damaged ||= text.includes(lostBytes);
    // Joined, the two make one flat string, which is much faster to scan than what `+` makes.
    this.text = this.text.length > 4096 ? this.text + text : [this.text, text].join('');
    if (this.text.length >= this.wanted) this.read(false);
  }

  end(): void {
    this.read(true);
  }

  private read(last: boolean): void {
    this.text = this.text.slice(this.reader.read(this.text, last));
    if (this.text.length > longestEvent) throw tooLong(this.reader.line);
    this.wanted = Math.min(2 * this.text.length, longestEvent + 1);
  }
}
