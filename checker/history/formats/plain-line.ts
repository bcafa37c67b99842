import type { Event, Value } from '../history.ts';

type Fields = Record<Exclude<keyof Event, 'index'>, Value | undefined>;

const [quote, comma, minus, colon, backslash] = [34, 44, 45, 58, 92];
const [openList, closeList, openMap, closeMap] = [91, 93, 123, 125];

/**
 * Reads the lines that make up most histories, at twice the speed of `JSON.parse` and with less garbage: a flat object
 * of integers, strings, nulls and pairs of those. It declines every other line, valid or not, and so never has to
 * judge one.
 */
export class PlainLine {
  private text = '';
  private at = 0;
  /** Short strings seen lately, and their characters packed into numbers. */
  private readonly words: string[] = Array.from({ length: 1024 }, () => '');
  private readonly spellings = new Float64Array(1024);

  /** The event on the line that starts at `start`, which must end in a line break. */
  read(text: string, start: number): Fields | undefined {
    if (text.charCodeAt(start) !== openMap) return undefined;
    this.text = text;
    this.at = start + 1;
    let time, process, type, f, key, value, error;
    for (let next = comma; next !== closeMap; next = this.next()) {
      if (next !== comma || this.next() !== quote) return undefined;
      const name = this.string();
      if (name === undefined || this.next() !== colon) return undefined;
      const first = this.next();
      const field = first === openList ? this.pair() : this.scalar(first);
      if (field === undefined) return undefined;
      if (name === 'time') time = field;
      else if (name === 'process') process = field;
      else if (name === 'type') type = field;
      else if (name === 'f') f = field;
      else if (name === 'key') key = field;
      else if (name === 'value') value = field;
      else if (name === 'error') error = field;
    }
    const end = this.next();
    const whole = end === 10 || (end === 13 && this.next() === 10);
    return whole ? { time, process, type, f, key, value, error } : undefined;
  }

  /** Where the next line starts, after one that was read. */
  get end(): number {
    return this.at;
  }

  private next(): number {
    let code = this.text.charCodeAt(this.at++);
    while (code === 32) code = this.text.charCodeAt(this.at++);
    return code;
  }

  private pair(): Value | undefined {
    const first = this.scalar(this.next());
    if (first === undefined || this.next() !== comma) return undefined;
    const second = this.scalar(this.next());
    return second === undefined || this.next() !== closeList ? undefined : [first, second];
  }

  private scalar(first: number): Value | undefined {
    if (first === quote) return this.string();
    const { text } = this;
    if (first === 110 && text.startsWith('ull', this.at)) {
      this.at += 3;
      return null;
    }
    const start = first === minus ? this.at : this.at - 1;
    let at = start;
    let number = 0;
    for (let digit; (digit = text.charCodeAt(at) - 48) >= 0 && digit <= 9; at++) number = 10 * number + digit;
    if (at === start || at > start + 15 || (at > start + 1 && text.charCodeAt(start) === 48)) return undefined;
    this.at = at;
    return first === minus ? -number : number;
  }

  private string(): string | undefined {
    const { text, at: start } = this;
    let at = start;
    let spelling = 0;
    for (let code; (code = text.charCodeAt(at)) !== quote; at++) {
      if (code < 32 || code > 127 || code === backslash) return undefined;
      spelling = 128 * spelling + code;
    }
    this.at = at + 1;
    // A double holds seven characters exactly. A longer slice could keep all the text that it was cut from alive.
    if (at > start + 7) return JSON.parse(text.slice(start - 1, at + 1));
    const slot = Math.imul(spelling | 0, 0x9e3779b1) >>> 22;
    if (this.spellings[slot] !== spelling) {
      this.spellings[slot] = spelling;
      this.words[slot] = JSON.parse(text.slice(start - 1, at + 1));
    }
    return this.words[slot];
  }
}
