import type { FaultMark } from '../../checker/history/history.ts';
import type { StoryLine, Violation } from '../../checker/judgement.ts';
import type { FaultWindow } from '../../checker/history/fault-windows.ts';
import { printable } from './printable.ts';
import { count, moment } from './wording.ts';

/** A line of a story as people read it: the judge's own, or the start or the end of a fault. */
export interface NarratedLine extends StoryLine {
  fault?: string;
}

/** A story with up to this many faults tells them all. */
const fewFaults = 3;

/** Stories are ordered by time where every line has one, and otherwise by position in the file. */
const isTimed = ({ story }: Violation, faults: readonly FaultWindow[]): boolean =>
  story.length > 0 && [...story, ...faults.map(({ start }) => start)].every(({ time }) => time !== undefined);

const momentsOf = ({ story, operations }: Violation, timed: boolean): readonly number[] =>
  timed ? story.map(({ time }) => time!) : operations;

function extent(violation: Violation, timed: boolean): [from: number, to: number] {
  const places = momentsOf(violation, timed);
  return [places.reduce((a, b) => Math.min(a, b), Infinity), places.reduce((a, b) => Math.max(a, b), -Infinity)];
}

const place = (mark: FaultMark | undefined, timed: boolean): number => (timed ? mark?.time : mark?.index) ?? Infinity;

/** The faults that can have touched the violation's clients, and were active at some moment of the violation. */
export function faultsDuring(violation: Violation, faults: readonly FaultWindow[]): FaultWindow[] {
  const timed = isTimed(violation, faults);
  const [from, to] = extent(violation, timed);
  const { faultMarks } = violation;
  return faults.filter(
    ({ start, stop, landed }) =>
      (faultMarks?.includes(start.index) ?? true) &&
      landed !== false &&
      place(start, timed) <= to &&
      place(stop, timed) >= from,
  );
}

/**
 * Of many faults, those that can have caused a line of the story: the last to begin before it, and the one before that
 * if it was still in force.
 */
function faultsToTell(faults: readonly FaultWindow[], moments: readonly number[], timed: boolean): Set<FaultWindow> {
  if (faults.length <= fewFaults) return new Set(faults);
  return new Set(
    moments.flatMap((at) => {
      const begun = faults.filter(({ start }) => place(start, timed) <= at);
      const alongside = begun.slice(0, -1).findLast(({ stop }) => place(stop, timed) >= at);
      return [alongside ?? [], begun.slice(-1)].flat();
    }),
  );
}

/** The lines of the faults that are told, and one in the place of each series of those that are not. */
function faultLines(faults: readonly FaultWindow[], told: ReadonlySet<FaultWindow>, timed: boolean) {
  const lineAt = (mark: FaultMark | undefined, text: string, fault: string) => ({
    at: place(mark, timed),
    line: { time: mark?.time, who: '', text, fault },
  });
  return faults.flatMap((fault, nth) => {
    const { name, description, healing, start, stop } = fault;
    if (told.has(fault)) return [lineAt(start, description, name), lineAt(stop, healing ?? `the ${name} ended`, name)];
    if (nth > 0 && !told.has(faults[nth - 1])) return [];
    const nextTold = faults.findIndex((other, at) => at > nth && told.has(other));
    const untold = faults.slice(nth, nextTold < 0 ? undefined : nextTold);
    const names = [...new Set(untold.map((other) => other.name))].join(', ');
    return lineAt(start, `(${count(untold.length, 'more fault')}: ${names})`, name);
  });
}

/** The violation's story, with the faults that were active in their places. */
export function storyOf(violation: Violation, faults: readonly FaultWindow[]): NarratedLine[] {
  const timed = isTimed(violation, faults);
  const [, to] = extent(violation, timed);
  const during = faultsDuring(violation, faults);
  const pending = faultLines(during, faultsToTell(during, momentsOf(violation, timed), timed), timed)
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
