// A line's time may lack its zone or its year. Other lines can supply those, so such a time is kept as it is spelled
// until all files have been read.
import { FixedOffsetZone } from 'luxon';
import { BadHistory } from '../../../../history/history.ts';
import { shown } from '../../../../history/values.ts';
import { slot } from '../../../../slot.ts';
import type { LogReading } from '../reading.ts';
import { placeOf, type LogPlace } from '../terms.ts';
import { LogTimes } from '../times.ts';
import { fieldsOfLine } from './fields.ts';
import { stampIn, stampOf, type Stamp } from './line-time.ts';
import type { PrintedLine } from './wrapping.ts';

/** A time that lacks its zone is read as UTC. One that lacks its year too is read in the leap year below. */
export type TimeForm = 'whole' | 'unzoned' | 'yearless';
const anyYear = 1968;

const [minuteUs, dayUs] = [60e6, 86_400e6];
const newYear = Date.UTC(anyYear, 0, 1) * 1000;
const dayOfYear = (time: number): number => Math.floor((time - newYear) / dayUs);
const modulo = (value: number, period: number): number => ((value % period) + period) % period;

/** What is known of the clock of one file or container. */
export interface SourceClock {
  /** The offsets of its times without a zone, as far as lines beside them show those. */
  offsets: Set<number>;
  /** The day of its latest time without a year. */
  day?: number;
}

export const stampOfLine = ({ time, text }: PrintedLine, fields = fieldsOfLine(text)): Stamp | undefined =>
  time === undefined ? stampOf(text, fields) : stampIn(time);

/** Reads the times of the lines of one file. */
export class LineClock {
  readonly #times: LogTimes;

  /** `nearby` gives some lines of the file, of which one may settle whether the day or the month comes first. */
  constructor(nearby: () => readonly PrintedLine[]) {
    this.#times = new LogTimes(undefined, () => nearby().map((printed) => stampOfLine(printed)?.text ?? ''));
  }

  read(stamp: Stamp | undefined, line: number): { time: number; form: TimeForm; step: number; offset?: number } {
    if (!stamp || stamp.lacks === 'date') {
      const lacking = stamp ? 'a time of day but no date' : 'no time';
      throw new BadHistory(`this line matches, but has ${lacking}; kubectl and docker add one with --timestamps`, line);
    }
    const time = this.#times.read(stamp.lacks ? `${anyYear}-${stamp.text}` : stamp.text, line);
    const { step, offset } = this.#times;
    if (stamp.lacks && offset !== undefined) return { time, form: 'yearless', step };
    return { time, form: stamp.lacks ? 'yearless' : offset === undefined ? 'unzoned' : 'whole', step, offset };
  }

  /**
   * The offset of a time without a zone, if a line beside it has one and shows about the same time of day. An operator
   * writes both kinds, through klog and through zap.
   */
  offsetBeside(time: number, neighbours: readonly PrintedLine[]): number | undefined {
    for (const neighbour of neighbours) {
      try {
        const { time: its, offset } = this.read(stampOfLine(neighbour), neighbour.line);
        if (offset !== undefined && modulo(its + offset - time + 5 * minuteUs, dayUs) < 10 * minuteUs) return offset;
      } catch (error) {
        if (!(error instanceof BadHistory)) throw error;
      }
    }
    return undefined;
  }
}

/** Completes the times of all the files of an election. */
export class Calendar {
  readonly #clocks = new Set<SourceClock>();
  /** Some time that has its year. */
  #dated: number | undefined;
  /** For each day of the times without a year, the days that directly follow it in some log. */
  readonly #days = new Map<number, Set<number>>();
  #abbreviation: { name: string; place: LogPlace } | undefined;

  constructor(private readonly reading: LogReading) {}

  note(time: number, form: TimeForm, { abbreviation: name }: Stamp, clock: SourceClock, place: LogPlace): void {
    const first = name === undefined ? undefined : (this.#abbreviation ??= { name, place });
    if (first && first.name !== name) {
      throw new BadHistory(
        `this time is in ${shown(name)} and that on ${placeOf(first.place)} in ${shown(first.name)}, and such names ` +
          'have several meanings; log times with their offsets',
        place.line,
      );
    }
    if (form !== 'whole') this.#clocks.add(clock);
    if (form !== 'yearless') return void (this.#dated ??= time);
    const day = dayOfYear(time);
    slot(this.#days, day, () => new Set());
    if (clock.day !== undefined) this.#days.get(clock.day)!.add(day);
    clock.day = day;
  }

  /** Returns the function that completes a time, once every time has been noted. */
  completer(): (time: number, form: TimeForm, clock: SourceClock, place: LogPlace) => number {
    const { clock: oneClock, format } = this.reading;
    const yearOf = this.#years();
    const areOffsetsKnown = !format.zone && [...this.#clocks].every(({ offsets }) => offsets.size === 1);
    const times = new LogTimes(format.zone ?? FixedOffsetZone.utcInstance, () => []);
    let [knownMinute, knownStart] = [NaN, 0];
    return (time, form, { offsets }, place) => {
      if (form !== 'whole') {
        const minute = time - modulo(time, minuteUs);
        if (minute !== knownMinute) {
          const spelled = new Date(minute / 1000).toISOString().slice(0, 16);
          const text = form === 'yearless' ? yearOf(dayOfYear(time)) + spelled.slice(4) : spelled;
          try {
            [knownMinute, knownStart] = [minute, times.read(text, place.line)];
          } catch (error) {
            throw new Error(`on ${placeOf(place)}, ${(error as Error).message}`);
          }
        }
        time += knownStart - minute - (areOffsetsKnown ? [...offsets][0] : 0);
      }
      oneClock.check(time, form === 'whole' || areOffsetsKnown, place);
      return time;
    };
  }

  /** The log begins after the longest time without a line, of those through which no file runs forward. */
  #firstDay(): number {
    const days = [...this.#days.keys()].sort((a, b) => a - b);
    const starts = days.map((day, at) => ({ day, gap: modulo(day - days.at(at - 1)!, 366) }));
    // Lines may be a little out of order.
    const runsForward = (first: number) =>
      [...this.#days].every(([day, next]) =>
        [...next].every((later) => modulo(later - first, 366) >= modulo(day - first, 366) - 31),
      );
    const first = starts.sort((a, b) => b.gap - a.gap).find(({ day }) => runsForward(day));
    if (first) return first.day;
    throw new Error(
      'the times have no year, and seem to span more than one; kubectl and docker add it with --timestamps',
    );
  }

  /** The years are those nearest to a time that has one, or else the latest that are not in the future. */
  #years(): (day: number) => number {
    if (this.#days.size === 0) return () => anyYear;
    const first = this.#firstDay();
    const yearOf = (day: number, start: number) => start + Number(day < first);
    const days = [...this.#days.keys()];
    const dated = this.#dated ?? this.reading.entries.at(0)?.time;
    const aim = dated === undefined ? this.reading.format.now : dated / 1000;
    const datesFrom = (start: number) =>
      days.map((day) => new Date(newYear / 1000 + (day * dayUs) / 1000).setUTCFullYear(yearOf(day, start)));
    const distance = (start: number): number => {
      const dates = datesFrom(start);
      const lacksLeapDay = dates.some((date, at) => days[at] === 59 && new Date(date).getUTCDate() !== 29);
      if (lacksLeapDay || (dated === undefined && Math.max(...dates) > aim + dayUs / 1000)) return Infinity;
      return Math.min(...dates.map((date) => Math.abs(date - aim)));
    };
    const starts = Array.from({ length: 7 }, (_, back) => new Date(aim).getUTCFullYear() + 1 - back);
    const start = starts.reduce((best, year) => (distance(year) < distance(best) ? year : best));
    return (day) => yearOf(day, start);
  }
}
