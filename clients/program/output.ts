import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { mask } from '../../secrets/mask.ts';
import { shortestStallMs } from '../process/delays.ts';

/** In characters. The rest of a longer line is dropped. */
const longestLine = 65_536;
const shown = { lines: 10, linesInSentence: 3, characters: 300 };

/** Reading all programs' output may take this share of the runner's time, and this much more in a burst. */
const reading = { share: 0.25, burstMs: 100 };
/** A piece of output of this many characters shows that its program prints faster than we read. */
const backlog = 2048;
let readingPaidAt = 0;

export interface OutputEvents {
  lines(this: void, lines: string[]): void;
  /** It printed so much that it had to wait for us, for most of the last `ms`. */
  heldUp(this: void, ms: number): void;
}

/** Passes on the lines of a terminal, without their colours, until it ends. One that floods it cannot stall the others. */
export async function readOutput(output: Readable, events: OutputEvents): Promise<void> {
  let rest = '';
  let heldSince: number | undefined;
  const plain = (line: string): string => line.slice(0, longestLine).replace(/\r+$/, '');
  for await (const text of output as AsyncIterable<string>) {
    const arrivedAt = performance.now();
    if (heldSince !== undefined && arrivedAt - heldSince >= shortestStallMs) events.heldUp(arrivedAt - heldSince);
    const lines = (rest + text).split('\n');
    rest = lines.pop()!.slice(0, longestLine);
    if (lines.length > 0)
      events.lines(lines.map((line) => plain(line.includes('\x1b') ? stripVTControlCharacters(line) : line)));

    const now = performance.now();
    readingPaidAt = Math.max(readingPaidAt, now - reading.burstMs / reading.share) + (now - arrivedAt) / reading.share;
    heldSince = text.length >= backlog && readingPaidAt > now ? now : undefined;
    if (heldSince !== undefined) await sleep(readingPaidAt - now);
  }
  if (rest) events.lines([plain(stripVTControlCharacters(rest))]);
}

/** The last lines that a command printed. */
export class Tail {
  #lines: string[] = [];

  add(lines: readonly string[]): void {
    const said = lines.slice(-10 * shown.lines).filter((line) => line.trim() !== '');
    this.#lines = [...this.#lines, ...said].slice(-shown.lines);
  }

  get lines(): string[] {
    return this.#lines.map((line) => mask(line).slice(0, shown.characters));
  }

  /** The end of a message. */
  get quoted(): string {
    const last = this.lines.slice(-shown.linesInSentence).map((line) => `"${line}"`);
    return last.length === 0 ? 'it printed nothing' : `it last printed ${last.join(', ')}`;
  }
}
