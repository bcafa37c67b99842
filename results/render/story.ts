import type { FaultMark } from '../../checker/history/history.ts';
import type { StoryLine, Violation } from '../../checker/judgement.ts';
import type { FaultWindow } from '../../checker/history/fault-windows.ts';
import { printable } from './printable.ts';
import { moment } from './wording.ts';

/** A line of a story as people read it: the judge's own, or the start or the end of a fault. */
export interface NarratedLine extends StoryLine {
  fault?: string;
}

/** A story that spans many faults shows the last ones, which are nearest to what went wrong. */
const faultsShown = 3;

/** Stories are ordered by time where every line has one, and otherwise by position in the file. */
const isTimed = ({ story }: Violation, faults: readonly FaultWindow[]): boolean =>
  story.length > 0 && [...story, ...faults.map(({ start }) => start)].every(({ time }) => time !== undefined);

function extent(violation: Violation, timed: boolean): [from: number, to: number] {
  const places = timed ? violation.story.map(({ time }) => time!) : violation.operations;
  return [places.reduce((a, b) => Math.min(a, b), Infinity), places.reduce((a, b) => Math.max(a, b), -Infinity)];
}

const place = (mark: FaultMark | undefined, timed: boolean): number => (timed ? mark?.time : mark?.index) ?? Infinity;

/** The faults that were active at some moment of the violation. */
export function faultsDuring(violation: Violation, faults: readonly FaultWindow[]): FaultWindow[] {
  const timed = isTimed(violation, faults);
  const [from, to] = extent(violation, timed);
  return faults.filter(
    ({ start, stop, landed }) => landed !== false && place(start, timed) <= to && place(stop, timed) >= from,
  );
}

/** The violation's story, with the faults that were active in their places. */
export function storyOf(violation: Violation, faults: readonly FaultWindow[]): NarratedLine[] {
  const timed = isTimed(violation, faults);
  const [, to] = extent(violation, timed);
  const pending = faultsDuring(violation, faults)
    .slice(-faultsShown)
    .flatMap(({ name, description, healing, start, stop }) => [
      { at: place(start, timed), line: { time: start.time, who: '', text: description, fault: name } },
      {
        at: place(stop, timed),
        line: { time: stop?.time, who: '', text: healing ?? `the ${name} ended`, fault: name },
      },
    ])
    .filter(({ at }) => at <= to)
    .sort((a, b) => a.at - b.at);

  const lines: NarratedLine[] = [];
  for (const line of violation.story) {
    const at = (timed ? line.time : line.operation) ?? -Infinity;
    while (pending.length > 0 && pending[0].at < at) lines.push(pending.shift()!.line);
    lines.push(line);
  }
  return [...lines, ...pending.map(({ line }) => line)];
}

/** A story as aligned plain text. */
export function storyText(lines: readonly NarratedLine[]): string[] {
  const rows = lines.map(({ time, who, text }) => [time === undefined ? '' : moment(time), printable(who), text]);
  const [timeWidth, whoWidth] = [0, 1].map((column) => rows.reduce((w, row) => Math.max(w, row[column].length), 0));
  return rows.map(([time, who, text]) =>
    [time.padStart(timeWidth), who.padEnd(whoWidth), printable(text)].filter(Boolean).join('  '),
  );
}
