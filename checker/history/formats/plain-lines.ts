import { CodedEvent, isNemesis } from '../pairing.ts';
import * as layout from '../table.ts';
import { outcomes, type OperationTable } from '../table.ts';

// V8 compiles a module's own constants into the code, but loads an import at every use.
const { absentCode, nullCode } = layout;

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

/** Which of a word's four bytes is the first quote, or 4 if none is. */
function firstQuoteIn(word: number): number {
  const zeroed = word ^ 0x22222222;
  const flags = (zeroed - 0x01010101) & ~zeroed & 0x80808080;
  return flags === 0 ? 4 : (31 - Math.clz32(flags & (~flags + 1))) >> 3;
}

/** The fixed text between two values, such as `,"type":`, and the separators that have been seen to follow it. */
class Separator {
  readonly length: number = 0;
  /** Its first twelve bytes as three words, with masks that cover those bytes which it has. */
  private readonly word0: number = 0;
  private readonly word1: number = 0;
  private readonly word2: number = 0;
  private readonly mask0: number = 0;
  private readonly mask1: number = 0;
  private readonly mask2: number = 0;
  /** The first separator that was seen to follow it, and the next that was seen in its own place. */
  next: Separator | undefined = undefined;
  alternative: Separator | undefined = undefined;

  constructor(
    private readonly text: string,
    readonly field: number,
  ) {
    const wordsOf = (bytes: Buffer) => [0, 4, 8].map((at) => Buffer.concat([bytes], 12).readInt32LE(at));
    this.length = text.length;
    [this.word0, this.word1, this.word2] = wordsOf(Buffer.from(text, 'latin1'));
    [this.mask0, this.mask1, this.mask2] = wordsOf(Buffer.alloc(text.length, 255));
  }

  standsAt(view: DataView, at: number): boolean {
    const difference =
      ((view.getInt32(at, true) & this.mask0) ^ this.word0) |
      ((view.getInt32(at + 4, true) & this.mask1) ^ this.word1) |
      ((view.getInt32(at + 8, true) & this.mask2) ^ this.word2);
    if (difference !== 0) return false;
    for (let nth = 12; nth < this.length; nth++)
      if (view.getUint8(at + nth) !== this.text.charCodeAt(nth)) return false;
    return true;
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
  /** Short strings seen lately, in four cells each: two words of bytes, the code, and padding. */
  private readonly wordCache = new Int32Array(4 * 4096);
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
      const previous: Separator = separator;
      separator = previous.next;
      while (separator !== undefined && !separator.standsAt(view, at)) separator = separator.alternative;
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
    const known: Separator[] = [];
    for (let one = previous.next; one; one = one.alternative) known.push(one);
    if (known.length === mostSeparatorsAfterOne) return undefined;
    const ahead = this.bytes.toString('latin1', at, at + longestSeparator);
    const match = (previous === this.lineStart ? opening : following).exec(ahead);
    if (!match) return undefined;
    const separator = new Separator(match[0], match[1] === undefined ? lineEnd : fields.indexOf(match[1]));
    if (known.length > 0) known.at(-1)!.alternative = separator;
    else previous.next = separator;
    // The first line with an ignored field takes the slow way, on which its name is noted.
    return separator.field === otherField ? undefined : separator;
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

  /** A short string is looked up by its bytes and its closing quote, which fill two words at most. */
  private string(start: number): number {
    const { view, wordCache } = this;
    if (start + 8 > this.bytes.length) return this.anyString(start);
    let low = view.getInt32(start, true);
    let high = 0;
    let length = firstQuoteIn(low);
    if (length < 4) low &= -1 >>> (24 - 8 * length);
    else {
      high = view.getInt32(start + 4, true);
      length += firstQuoteIn(high);
      if (length === 8) return this.anyString(start);
      high &= -1 >>> (56 - 8 * length);
    }
    const slot = 4 * (Math.imul(low ^ Math.imul(high, 0x85ebca6b), 0x9e3779b1) >>> 20);
    if (wordCache[slot] !== low || wordCache[slot + 1] !== high) {
      const code = this.anyString(start);
      if (code === declined) return declined;
      [wordCache[slot], wordCache[slot + 1], wordCache[slot + 2]] = [low, high, code];
    }
    this.at = start + length + 1;
    return wordCache[slot + 2];
  }

  private anyString(start: number): number {
    const { bytes } = this;
    let at = start;
    for (let byte; (byte = bytes[at]) !== quote; at++) {
      if (byte < space || byte > 127 || byte === backslash) return declined;
    }
    this.at = at + 1;
    return this.encodeString(start, at);
  }

  private encodeString(start: number, end: number): number {
    const text = this.bytes.toString('latin1', start, end);
    const code = this.table.encode(text);
    if (text[0] === ':' || (text.length >= 7 && /nemesis/i.test(text) && isNemesis(text))) this.special.add(code);
    return code;
  }
}
