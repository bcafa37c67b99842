import { BadHistory, type Value } from '../history.ts';
import {
  cutOff,
  deepestNesting,
  exactNumber,
  longestEvent,
  tooDeep,
  tooLong,
  type Reader,
  type Sink,
} from './format.ts';

/** Whether `JSON.parse` may have rounded an integer in this value. Refuses one that nests too deep. */
function rounded(value: unknown, depth: number, line: number): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return false;
  if (depth >= deepestNesting) throw tooDeep(line);
  let found = false;
  for (const part of Array.isArray(value) ? value : Object.values(value))
    found = rounded(part, depth + 1, line) || found;
  return found;
}

/** The index after the string that opens at `at`, or -1 if it does not close. */
function stringEnd(text: string, at: number): number {
  while (++at < text.length) {
    const code = text.charCodeAt(at);
    if (code === 34) return at + 1;
    if (code === 92) at++;
  }
  return -1;
}

/** Parses valid JSON again, each number swapped for its place in a list of their exact values. */
function reparse(text: string, line: number): Value {
  const numbers: (number | bigint)[] = [];
  const token = /"|-?\d[\d.eE+-]*/g;
  let [swapped, copied] = ['', 0];
  for (let match; (match = token.exec(text));) {
    if (match[0] === '"') {
      token.lastIndex = stringEnd(text, match.index);
    } else {
      swapped += text.slice(copied, match.index) + String(numbers.push(exactNumber(match[0], line)) - 1);
      copied = token.lastIndex;
    }
  }
  return JSON.parse(swapped + text.slice(copied), (_, value) => (typeof value === 'number' ? numbers[value] : value));
}

/** `JSON.parse`, with large integers kept exact. */
export function parseJson(text: string, line = 1): Value {
  const value: Value = JSON.parse(text);
  return rounded(value, 0, line) ? reparse(text, line) : value;
}

export function parseEvent(text: string, line: number): unknown {
  let event;
  try {
    event = JSON.parse(text);
  } catch (error) {
    throw new BadHistory(`this is not valid JSON (${(error as Error).message})`, line);
  }
  // A short line cannot nest too deep, and its time may be rounded: only order decides a verdict.
  if (text.length > 2 * deepestNesting) rounded(event, 0, line);
  return rounded(event?.value, 1, line) || rounded(event?.key, 1, line) ? reparse(text, line) : event;
}

/** The index after the list or object that opens at `at`, or -1 if it does not close. */
export function valueEnd(text: string, at: number): number {
  for (let depth = 0; at !== -1 && at < text.length;) {
    const code = text.charCodeAt(at);
    at = code === 34 ? stringEnd(text, at) : at + 1;
    if (code === 123 || code === 91) depth++;
    else if ((code === 125 || code === 93) && --depth === 0) return at;
  }
  return -1;
}

/** Objects laid out in any way: in an array, or one after another as `jq` prints them. */
export class JsonObjects implements Reader {
  line = 1;
  private place: 'start' | 'loose' | 'in-array' | 'after-array' = 'start';

  constructor(private readonly sink: Sink) {}

  read(text: string, last: boolean): number {
    let at = 0;
    while (at < text.length) {
      const character = text[at];
      if (character === '{' && this.place !== 'after-array') {
        const end = valueEnd(text, at);
        if (end === -1) return last ? this.unclosed(text, at) : at;
        if (end - at > longestEvent) throw tooLong(this.line);
        const event = text.slice(at, end);
        this.sink.add(parseEvent(event, this.line), this.line);
        if (this.place === 'start') this.place = 'loose';
        for (let from = 0; (from = event.indexOf('\n', from) + 1) > 0;) this.line++;
        at = end;
        continue;
      }
      if (character === '\n') this.line++;
      else if (character === '[' && this.place === 'start') this.place = 'in-array';
      else if (character === ']' && this.place === 'in-array') this.place = 'after-array';
      else if (!/[\s,]/.test(character)) {
        const expected = this.place === 'after-array' ? 'nothing after the array' : 'an event in braces';
        throw new BadHistory(`expected ${expected}, but found ${JSON.stringify(text.slice(at, at + 20))}`, this.line);
      }
      at++;
    }
    if (last && this.place === 'in-array') this.sink.cutShort = 'the array is never closed, as after a crash';
    return at;
  }

  /** A lost brace or quote would swallow every later event, and must not pass for a crash. */
  private unclosed(text: string, at: number): number {
    if (text.slice(at).split('"process"', 3).length > 2) throw new BadHistory('this event is never closed', this.line);
    this.sink.cutShort = cutOff(this.line);
    return text.length;
  }
}
