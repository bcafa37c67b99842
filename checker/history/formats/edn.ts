import { BadHistory } from '../history.ts';
import { EdnParser, Unfinished } from './edn-parser.ts';
import { cutOff, longestEvent, tooLong, type Reader, type Sink } from './format.ts';

/** Jepsen's `history.edn`: maps one after another, or in one list or vector. */
export class Edn implements Reader {
  line = 1;
  private place: 'start' | 'loose' | 'in-list' | 'after-list' = 'start';

  constructor(private readonly sink: Sink) {}

  read(text: string, last: boolean): number {
    const parser = new EdnParser(text, this.line, last);
    let done = 0;
    try {
      for (let next; ;) {
        next = parser.peek();
        [done, this.line] = [parser.at, parser.line];
        if (next === '') break;
        this.take(parser, next);
        if (parser.at - done > longestEvent) throw tooLong(this.line);
        [done, this.line] = [parser.at, parser.line];
      }
      if (last && this.place === 'in-list') this.sink.cutShort = 'the list is never closed, as after a crash';
    } catch (error) {
      if (!(error instanceof Unfinished)) throw error;
      if (!last) return done;
      // A lost bracket or quote would swallow every later event, and must not pass for a crash.
      if (text.slice(done).split(':process', 3).length > 2)
        throw new BadHistory('this event is never closed', this.line);
      this.sink.cutShort = cutOff(this.line);
    }
    return done;
  }

  private take(parser: EdnParser, next: string): void {
    if (this.place === 'start' && (next === '[' || next === '(')) {
      this.place = 'in-list';
      parser.at++;
    } else if (this.place === 'in-list' && (next === ']' || next === ')')) {
      this.place = 'after-list';
      parser.at++;
    } else if (this.place === 'after-list') {
      throw new BadHistory('expected nothing after the list of events', this.line);
    } else {
      this.sink.add(parser.value(), this.line);
      if (this.place === 'start') this.place = 'loose';
    }
  }
}
