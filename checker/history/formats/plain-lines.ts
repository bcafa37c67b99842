import { CodedEvent, isNemesis } from '../pairing.ts';
import { absentCode, nullCode, outcomes, type OperationTable } from '../table.ts';

const [space, quote, comma, minus, zero, backslash, openList, closeList] = [32, 34, 44, 45, 48, 92, 91, 93];
/** The four bytes of `null`, as `getInt32` reads them. */
const nullWord = 0x6c6c756e;
/** In place of a code: the value is not one that this reader takes. */
const declined = -(2 ** 30);

const fields = ['time', 'process', 'type', 'f', 'key', 'value', 'error', 'client'];
const [timeField, processField, typeField, fField, keyField, valueField, errorField, clientField] = fields.keys();
const [otherField, lineEnd] = [-1, -2];

/** What can stand before a line's first value, and what can stand after any value. */
const opening = /^\{ *"([ !#-[\]-~]*)" *: */;
const following = /^ *(?:, *"([ !#-[\]-~]*)" *: *|\} *\r?\n)/;
const longestSeparator = 48;
/** Lines that share no layout gain nothing from having theirs remembered. */
const mostSeparatorsAfterOne = 6;

/** The fixed text between two values, such as `,"type":`, and the separators that have been seen to follow it. */
class Separator {
  readonly length: number;
  /** Its bytes, four at a time. `lastMask` covers the bytes of the last word that belong to it. */
  readonly words: Int32Array;
  readonly lastMask: number;
  readonly next: Separator[] = [];

  constructor(
    text: string,
    readonly field: number,
  ) {
    const padded = Buffer.alloc(4 * Math.ceil(text.length / 4));
    padded.write(text, 'latin1');
    this.length = text.length;
    this.words = Int32Array.from({ length: padded.length / 4 }, (_, word) => padded.readInt32LE(4 * word));
    this.lastMask = (-1 >>> (8 * (padded.length - text.length))) | 0;
  }
}

/**
 * Reads the lines that make up most histories from their bytes into codes, several times as fast as `JSON.parse` and
 * without garbage: a client's event as a flat object of integers, ASCII strings, nulls and pairs of those. It declines
 * every other line, valid or not, and so never has to say what is wrong with one.
 *
 * The lines of a file repeat a few layouts. So it learns the text between the values, and then only compares that.
 */
export class PlainLines {
  /** The event of the line that was read last. */
  readonly event = new CodedEvent();
  private bytes: Buffer = Buffer.alloc(0);
  private view: DataView = new DataView(this.bytes.buffer);
  /** Where the value that was read last ends. */
  private at = 0;
  private readonly lineStart = new Separator('', otherField);
  /** Short strings seen lately: their characters packed into a number, and their codes. */
  private readonly spellings = new Float64Array(1024).fill(-1);
  private readonly codes = new Int32Array(1024);
  private readonly invokeCode: number;
  private readonly outcomeCodes: number[];
  /** The codes of strings that need more care as a `process` or an `f` than this reader gives. */
  private readonly special = new Set<number>();

  constructor(private readonly table: OperationTable) {
    this.invokeCode = table.encode('invoke');
    this.outcomeCodes = outcomes.map((outcome) => table.encode(outcome));
  }

  use(bytes: Buffer): void {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Reads the line at `start`, which must end in a line feed. Returns where the next one starts, or -1 to decline. */
  read(start: number): number {
    const { bytes, view, event } = this;
    const lastSafe = bytes.length - longestSeparator - 4;
    let type = absentCode;
    event.time = NaN;
    event.process = event.client = event.f = event.key = event.value = event.valueSecond = event.error = absentCode;

    let at = start;
    for (let separator: Separator | undefined = this.lineStart; ;) {
      if (at > lastSafe) return -1;
      const known: Separator[] = separator.next;
      const previous: Separator = separator;
      separator = undefined;
      for (let nth = 0; nth < known.length && !separator; nth++) {
        const { words, lastMask } = known[nth];
        const last = words.length - 1;
        let word = 0;
        while (word < last && view.getInt32(at + 4 * word, true) === words[word]) word++;
        if (word === last && (view.getInt32(at + 4 * last, true) & lastMask) === words[last]) separator = known[nth];
      }
      separator ??= this.learn(previous, at);
      if (!separator) return -1;
      at += separator.length;
      const { field } = separator;
      if (field === lineEnd) break;

      // Up to nine digits fit a code. A longer number is rare, except as a time.
      const first = at;
      let code = bytes[at] - zero;
      if (code >= 0 && code <= 9) {
        let digit = bytes[++at] - zero;
        if (code === 0 && digit >= 0 && digit <= 9) return -1;
        for (; digit >= 0 && digit <= 9 && at < first + 9; digit = bytes[++at] - zero) code = (10 * code + digit) | 0;
        if (field === timeField) {
          let time = code;
          for (; digit >= 0 && digit <= 9; digit = bytes[++at] - zero) time = 10 * time + digit;
          event.time = at <= first + 15 ? time : Number(bytes.toString('latin1', first, at));
          continue;
        }
        if (digit >= 0 && digit <= 9) {
          code = this.scalar(first);
          at = this.at;
        }
        if (field === valueField) event.valueSecond = absentCode;
      } else {
        if (field === timeField) return -1;
        if (field === valueField) event.valueSecond = absentCode;
        code = field === valueField && bytes[at] === openList ? this.pair(at + 1) : this.scalar(at);
        at = this.at;
      }
      if (code === declined) return -1;
      if (field === processField) event.process = code;
      else if (field === typeField) type = code;
      else if (field === fField) event.f = code;
      else if (field === keyField) event.key = code;
      else if (field === valueField) event.value = code;
      else if (field === errorField) event.error = code;
      else if (field === clientField) event.client = code;
    }

    const { outcomeCodes } = this;
    event.outcome = type === outcomeCodes[1] ? 1 : type === outcomeCodes[2] ? 2 : type === outcomeCodes[0] ? 0 : -1;
    if (event.outcome < 0 && type !== this.invokeCode) return -1;
    return this.isPlainName(event.f) && (event.process >= 0 || this.isPlainName(event.process)) ? at : -1;
  }

  private isPlainName(code: number): boolean {
    return typeof this.table.decode(code) === 'string' && (this.special.size === 0 || !this.special.has(code));
  }

  private learn(previous: Separator, at: number): Separator | undefined {
    if (previous.next.length === mostSeparatorsAfterOne) return undefined;
    const ahead = this.bytes.toString('latin1', at, at + longestSeparator);
    const match = (previous === this.lineStart ? opening : following).exec(ahead);
    if (!match) return undefined;
    const separator = new Separator(match[0], match[1] === undefined ? lineEnd : fields.indexOf(match[1]));
    previous.next.push(separator);
    return separator;
  }

  /** Returns the code of the first item, and puts that of the second in the event. */
  private pair(start: number): number {
    const { bytes } = this;
    const first = this.scalar(start);
    if (first === declined || bytes[this.at] !== comma) return declined;
    const second = this.scalar(this.at + (bytes[this.at + 1] === space ? 2 : 1));
    if (second === declined || bytes[this.at++] !== closeList) return declined;
    this.event.valueSecond = second;
    return first;
  }

  private scalar(start: number): number {
    const { bytes } = this;
    if (bytes[start] === quote) return this.string(start + 1);
    if (start + 4 <= bytes.length && this.view.getInt32(start, true) === nullWord) {
      this.at = start + 4;
      return nullCode;
    }
    const digits = bytes[start] === minus ? start + 1 : start;
    let at = digits;
    let number = 0;
    for (let digit; (digit = bytes[at] - zero) >= 0 && digit <= 9; at++) number = 10 * number + digit;
    if (at === digits || at > digits + 15 || (at > digits + 1 && bytes[digits] === zero)) return declined;
    this.at = at;
    return digits === start && at <= start + 9 ? number | 0 : this.table.encode(digits > start ? -number : number);
  }

  private string(start: number): number {
    const { bytes } = this;
    let at = start;
    let spelling = 0;
    for (let byte; (byte = bytes[at]) !== quote; at++) {
      if (byte < space || byte > 127 || byte === backslash) return declined;
      spelling = 128 * spelling + byte;
    }
    this.at = at + 1;
    // A double holds seven characters exactly.
    if (at > start + 7) return this.encodeString(start, at);
    const slot = Math.imul(spelling | 0, 0x9e3779b1) >>> 22;
    if (this.spellings[slot] !== spelling) {
      this.spellings[slot] = spelling;
      this.codes[slot] = this.encodeString(start, at);
    }
    return this.codes[slot];
  }

  private encodeString(start: number, end: number): number {
    const text = this.bytes.toString('latin1', start, end);
    const code = this.table.encode(text);
    if (text[0] === ':' || (text.length >= 7 && /nemesis/i.test(text) && isNemesis(text))) this.special.add(code);
    return code;
  }
}
