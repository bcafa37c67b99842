import { stripVTControlCharacters } from 'node:util';
import { BadHistory, type Value } from '../history.ts';
import { EdnParser, Unfinished } from './edn-parser.ts';
import { cutOff, longestEvent, tooLong, type Reader, type Sink } from './format.ts';

/** What precedes an event in `jepsen.log`. In `history.txt` nothing does. */
const logger = /jepsen\.(?:util|print)(?: -|:)? +/;
const eventStart = /^\s*(\d+|:?nemesis)\s+(:[a-z]+|invoke|ok|fail|info)\s+(\S+)/i;
/** The logger prints other things too, but only an event starts with a process and then a keyword. */
const brokenEvent = /^\s*\d+\s+:/;

/** Jepsen's log lines: process, type, f, value and perhaps an error. Other lines of the log are passed over. */
export class JepsenLog implements Reader {
  line = 1;
  private events = 0;
  private logged = false;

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
    // Nothing but the line break tells a value that is whole from one that is not: 12 may have been 123.
    const [rest, before] = [text.slice(start), this.events];
    this.take(rest);
    if (this.events === before && rest.trim() !== '') this.sink.warn(cutOff(this.line));
    else if (/\d$/.test(rest) && /\bok\s+:?(read|get)\b/i.test(rest))
      this.sink.warn(`line ${this.line} has no line break; if a crash cut it short, remove it`);
    if (this.events === 0) {
      throw new BadHistory("this is not a history: expected JSON Lines, a JSON array, EDN or Jepsen's log lines", 1);
    }
    return text.length;
  }

  /** Returns false if the line starts an event and does not finish it. */
  private take(line: string): boolean {
    if (line.length > longestEvent) throw tooLong(this.line);
    line = stripVTControlCharacters(line);
    const prefix = logger.exec(line);
    // A log's other messages can quote events, which must not happen twice.
    if (this.logged && !prefix) return true;
    const text = prefix ? line.slice(prefix.index + prefix[0].length) : line;
    const match = eventStart.exec(text);
    if (!match) return !brokenEvent.test(text);
    const [start, process, type, f] = match;
    const rest = text.slice(start.length).trim();
    const client = /^\d/.test(process);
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
    this.sink.add({ process: client ? Number(process) : process, type, f, value, error }, this.line);
    this.events++;
    this.logged = prefix !== null;
    return true;
  }
}
