import { BadHistory, type Value } from '../history.ts';
import { isNemesis } from '../pairing.ts';
import { isList } from '../values.ts';
import { EdnParser, Unfinished } from './edn-parser.ts';
import { cutOff, longestEvent, tooLong, type Reader, type Sink } from './format.ts';

/** What precedes an event in `jepsen.log`. In `history.txt` nothing does. */
const logger = /jepsen\.(?:util|print)(?: -|:)? +/;
// oxlint-disable-next-line no-control-regex -- a terminal's colours begin with this character
const colours = /\x1b\[[\d;?]*[a-z]/gi;
/** A process, a type and an operation. After a bare name the type needs its colon or a tab, which prose does not have. */
const eventStarts = [
  /^\s*(-?\d+|:?nemesis)\s+(:[a-z]+|invoke|ok|fail|info)\s+(\S+)/i,
  /^\s*(:[^\s,]+|"[^"]+")\s+(:?(?:invoke|ok|fail|info))\s+([^\s,]+)/i,
  /^\s*([^\s{[(,]+)(?:\s+(?=:)| *\t)(:?(?:invoke|ok|fail|info))\s+([^\s,]+)/i,
];
/** A type and an operation, after anything at all. */
const eventLike = /\S(?<!:type)\s+:(invoke|ok|fail|info)\s+:[\w-]/i;
/** The logger prints other things too, but only an event starts with a process and then a keyword. */
const brokenEvent = /^\s*\d+\s+:/;

/** Jepsen's log lines: process, type, f, value and perhaps an error. Other lines of the log are passed over. */
export class JepsenLog implements Reader {
  line = 1;
  private events = 0;
  /** The largest number that has been a value, or the last part of one. */
  private largest = 0;
  /** Whether the events come through the logger. */
  private logged = false;
  /** Whether the last line belonged to one of the log's other messages, which may go on for several lines. */
  private inOtherMessage = false;
  /** The lines of other messages that look like events. */
  private readonly quotes = { count: 0, firstLine: 0 };

  constructor(private readonly sink: Sink) {}

  read(text: string, last: boolean): number {
    let start = 0;
    for (let end; (end = text.indexOf('\n', start)) !== -1; start = end + 1) {
      if (!this.take(text.slice(start, end))) {
        throw new BadHistory(
          'this event is incomplete; expected a process, a type, an operation and a value',
          this.line,
        );
      }
      this.line++;
    }
    if (!last) return start;
    // Without its line break, a read of 12 may be the start of 123, if the history has such numbers.
    const [rest, before] = [text.slice(start), this.events];
    const lastRead = /\bok\s+:?(?:read|get)\s+([1-9]\d*)$/i.exec(rest)?.[1];
    if (!(10 * Number(lastRead) <= this.largest)) this.take(rest);
    if (this.events === before && rest.trim() !== '') this.sink.cutShort = cutOff(this.line);
    const { count, firstLine } = this.quotes;
    if (count > 0) {
      const others = count > 1 ? `, and so were ${count - 1} more like it` : '';
      this.sink.warnings.push(
        `line ${firstLine} looks like an event, but is part of another message, and was left out${others}`,
      );
    }
    if (this.events === 0) {
      throw new BadHistory(
        "this is not a history: expected JSON Lines, a JSON array, EDN or Jepsen's log lines, in UTF-8 (for a log of who led when, give --model election)",
        1,
      );
    }
    return text.length;
  }

  /** Returns false if the line starts an event and does not finish it. */
  private take(line: string): boolean {
    if (line.length > longestEvent) throw tooLong(this.line);
    if (line.includes('\x1b')) line = line.replaceAll(colours, '');
    const prefix = logger.exec(line);
    const text = prefix ? line.slice(prefix.index + prefix[0].length) : line;
    // A log's other messages can quote events, which must not happen twice.
    const quoted = this.logged && !prefix && this.inOtherMessage;
    let match = null;
    for (const start of quoted ? [] : eventStarts) match ??= start.exec(text);
    if (!match || match[1] === ':type')
      return this.passOver(text, prefix !== null || (this.events > 0 && !this.logged));
    const [start, process, type, f] = match;
    const rest = text.slice(start.length).trim();
    const client = !isNemesis(process);
    const parser = new EdnParser(rest, this.line, true);
    let value: Value = rest;
    try {
      value = parser.value();
    } catch (error) {
      // The nemesis logs whatever it likes, and no verdict rests on it.
      if (client && error instanceof Unfinished) return false;
      if (client) throw error;
    }
    if (client && typeof value === 'string' && /^ni?$/.test(rest)) return false;
    // The error is printed for people, not as EDN.
    const error = rest.slice(parser.at).trim().replace(/^:/, '') || undefined;
    this.sink.add(
      { process: /^-?\d+$/.test(process) ? Number(process) : process.replace(/^[:"]|"$/g, ''), type, f, value, error },
      this.line,
    );
    const number = isList(value) ? value.at(-1) : value;
    if (client && typeof number === 'number' && number > this.largest) this.largest = number;
    this.events++;
    this.logged ||= prefix !== null;
    this.inOtherMessage = false;
    return true;
  }

  /** Takes a line that is no event. Returns false if it looks like one and stands where `eventsBelong`. */
  private passOver(text: string, eventsBelong: boolean): boolean {
    const suspect = brokenEvent.test(text) || eventLike.test(text);
    if (suspect && (eventsBelong || (brokenEvent.test(text) && !this.logged))) return false;
    if (suspect && this.quotes.count++ === 0) this.quotes.firstLine = this.line;
    this.inOtherMessage ||= text.trim() !== '';
    return true;
  }
}
