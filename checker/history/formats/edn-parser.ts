import { BadHistory, type Value } from '../history.ts';
import { canonical } from '../values.ts';
import { deepestNesting, exactNumber, lineBreaks, tooDeep } from './format.ts';

/** The text ended inside a value. */
export class Unfinished extends Error {}

const escapes: Record<string, string> = { t: '\t', r: '\r', n: '\n', b: '\b', f: '\f', '"': '"', '\\': '\\', '/': '/' };
const characters = new Map(
  Object.entries({ newline: '\n', return: '\r', space: ' ', tab: '\t', formfeed: '\f', backspace: '\b' }),
);
const longestKey = 65_536;
const closers: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const endsToken = new Uint8Array(128).fill(1, 0, 33);
for (const character of ',;"()[]{}') endsToken[character.charCodeAt(0)] = 1;

/** Clojure reads `0x1F`, `037` and `2r11111` all as 31. */
function otherBase(token: string): bigint | undefined {
  const match = /^([+-]?)(?:0x([\da-f]{1,999})N?|0([0-7]{1,999})N?|([1-9]\d?)r([\da-z]{1,999}))$/i.exec(token);
  if (!match) return undefined;
  const [, sign, hexadecimal, octal, radix, others] = match;
  const base = hexadecimal ? 16 : octal ? 8 : Number(radix);
  const digits = (hexadecimal ?? octal ?? others).split('').map((digit) => parseInt(digit, base));
  if (digits.some(Number.isNaN)) return undefined;
  return digits.reduce((sum, digit) => sum * BigInt(base) + BigInt(digit), 0n) * (sign === '-' ? -1n : 1n);
}

function lowestTerms(numerator: bigint, denominator: bigint): string {
  let [divisor, rest] = [denominator, numerator < 0n ? -numerator : numerator];
  while (rest > 0n) [divisor, rest] = [rest, divisor % rest];
  return `${numerator / divisor}/${denominator / divisor}`;
}

/**
 * Parses EDN, and what Clojure's printer adds to it, into JSON's terms: keywords, symbols and characters become
 * strings, a tagged value loses its tag, and a set becomes a sorted list.
 */
export class EdnParser {
  at = 0;

  /** `whole`: no more text follows, so a token may end where the text does. */
  constructor(
    private readonly text: string,
    public line: number,
    private readonly whole: boolean,
  ) {}

  /** Moves to the next value or bracket and returns its first character, or '' at the end. */
  peek(depth = 0): string {
    const { text } = this;
    while (this.at < text.length) {
      const code = text.charCodeAt(this.at);
      if (code === 59) {
        const end = text.indexOf('\n', this.at);
        if (end === -1 && !this.whole) throw new Unfinished();
        this.at = end === -1 ? text.length : end;
      } else if (code === 35 && text[this.at + 1] === '_') {
        this.at += 2;
        this.value(depth + 1);
      } else if (code === 32 || code === 44 || (code >= 9 && code <= 13) || code === 0xfeff) {
        if (code === 10) this.line++;
        this.at++;
      } else {
        return text[this.at];
      }
    }
    return '';
  }

  value(depth = 0): Value {
    if (depth > deepestNesting) throw tooDeep(this.line);
    const first = this.peek(depth);
    switch (first) {
      case '':
        throw new Unfinished();
      case '"':
        return this.string();
      case '[':
      case '(':
        return this.items(depth);
      case '{':
        return this.map(depth, '');
      case '#':
        return this.dispatch(depth);
      case '\\':
        return this.character();
      case ':':
        return this.token().slice(1);
      default:
        return this.atom(this.token());
    }
  }

  private broken(problem: string): BadHistory {
    return new BadHistory(`this is not valid EDN (${problem})`, this.line);
  }

  private token(skip = 0): string {
    const { text, at: start } = this;
    let end = start + skip;
    while (end < text.length && endsToken[text.charCodeAt(end)] !== 1) end++;
    if (end > text.length || (end === text.length && !this.whole)) throw new Unfinished();
    if (end === start) throw this.broken(`unexpected ${JSON.stringify(text[start])}`);
    this.at = end;
    return text.slice(start, end);
  }

  private atom(token: string): Value {
    if (token === 'nil') return null;
    if (token === 'true' || token === 'false') return token === 'true';
    if (!/^[+-]?\d/.test(token)) return token;
    const integer = otherBase(token);
    if (integer !== undefined) return exactNumber(String(integer), this.line);
    if (/^[+-]?\d+(N|(\.\d*)?([eE][+-]?\d+)?M?)$/.test(token))
      return exactNumber(token.replace(/[NM]$/, ''), this.line);
    const [, numerator, denominator] = /^([+-]?\d{1,999})\/0*([1-9]\d{0,999})$/.exec(token) ?? [];
    if (numerator !== undefined) {
      // A ratio has no JSON value, so its text in lowest terms serves as one.
      const ratio = lowestTerms(BigInt(numerator), BigInt(denominator));
      return ratio.endsWith('/1') ? exactNumber(ratio.slice(0, -2), this.line) : ratio;
    }
    throw this.broken(`${JSON.stringify(token.slice(0, 40))} is not a number`);
  }

  private character(): string {
    const name = this.token(2).slice(1);
    if (name === '\n') this.line++;
    if (/^u[\da-f]{4}$/i.test(name)) return String.fromCharCode(parseInt(name.slice(1), 16));
    const character = name.length === 1 ? name : characters.get(name);
    if (character === undefined) throw this.broken(`\\${name.slice(0, 40)} is not a character`);
    return character;
  }

  /** The text between the quotes, escapes and all. */
  private quoted(): string {
    const { text, at: start } = this;
    let end = start + 1;
    while (end < text.length && text[end] !== '"') end += text[end] === '\\' ? 2 : 1;
    if (end >= text.length) throw new Unfinished();
    this.line += lineBreaks(text, start, end);
    this.at = end + 1;
    return text.slice(start + 1, end);
  }

  private string(): string {
    return this.quoted().replace(/\r\n|\\(u[\da-fA-F]{4}|[^])/g, (_, escape?: string) => {
      if (escape === undefined) return '\n';
      if (escape.length > 1) return String.fromCharCode(parseInt(escape.slice(1), 16));
      if (!(escape in escapes)) throw this.broken(`a string has the unknown escape \\${escape}`);
      return escapes[escape];
    });
  }

  private items(depth: number): Value[] {
    if (depth >= deepestNesting) throw tooDeep(this.line);
    const closer = closers[this.text[this.at++]];
    const items: Value[] = [];
    while (this.peek(depth) !== closer) items.push(this.value(depth + 1));
    this.at++;
    return items;
  }

  private map(depth: number, namespace: string): Value {
    const items = this.items(depth);
    if (items.length % 2 === 1) throw this.broken('a map has a key without a value');
    const map: Record<string, Value> = {};
    for (let at = 0; at < items.length; at += 2) {
      const key = items[at];
      const name = typeof key === 'string' ? (key.includes('/') ? key : namespace + key) : canonical(key);
      // Each map within a key doubles the escapes in that key's text.
      if (name.length > longestKey)
        throw this.broken(`a key is longer than ${longestKey} characters, which is the limit`);
      if (Object.hasOwn(map, name)) throw this.broken(`a map has the key ${JSON.stringify(name.slice(0, 40))} twice`);
      if (name === '__proto__') Object.defineProperty(map, name, { value: items[at + 1], enumerable: true });
      else map[name] = items[at + 1];
    }
    return map;
  }

  private dispatch(depth: number): Value {
    const next = this.text[++this.at];
    if (next === '"') return this.quoted();
    if (next === '{') {
      const members = new Map(this.items(depth).map((member) => [canonical(member), member]));
      return [...members.keys()].sort().map((name) => members.get(name)!);
    }
    if (next === undefined) throw new Unfinished();
    const tag = this.token();
    if (next === '#' || next === "'") return `#${tag}`;
    if (next === ':' && this.peek(depth) === '{') return this.map(depth, `${tag.slice(1)}/`);
    return this.value(depth + 1);
  }
}
