import { DateTime, FixedOffsetZone, Info, type Zone } from 'luxon';
import { BadHistory } from '../../../history/history.ts';
import { shown } from '../../../history/values.ts';

const [secondUs, dayMs] = [1e6, 86_400_000];
const longestTime = 100;
/** Browsers and Java put one before AM and PM. */
export const narrowSpaces: RegExp = /[\u00a0\u202f]/g;

const notATime = (text: string, line: number): BadHistory =>
  new BadHistory(`${shown(text)} is not a time; write it like 2026-03-01T10:00:00Z, or as a number since 1970`, line);

/** A date, then perhaps a time of day, and then whatever follows that, such as a zone. */
const dateAndTime =
  /^(.*?\d)(?:(?:[T_:]|,? +(?:(?:at|@) +)?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: *([ap])\.?m\b\.?)? *(.*))?$/i;
const compactIso = /^(\d{8})T(\d\d)(\d\d)(\d\d)?(?:[.,](\d+))?()(.*)$/i;
const compactMinute = /^20\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d$/;
const yearLast = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\b/;
const otherDates = [
  'yyyy M d',
  'yyyyMMdd',
  'yyyy MMM d',
  'd MMM yyyy',
  'd MMMM yyyy',
  'MMM d yyyy',
  'MMMM d yyyy',
  'd MMM yy',
];

/** Throws, with a message for the user, if `--zone` names no zone. */
export function zoneNamed(name: string): Zone {
  const zone = Info.normalizeZone(/^[+-]/.test(name) ? `utc${name}` : name);
  if (!zone.isValid)
    throw new Error(`invalid --zone ${name}: give a name such as Europe/Berlin, or an offset such as +01:00`);
  return zone;
}

/** A day as the log spells it, with the zone that follows its times. */
interface LogDay {
  midnight: DateTime;
  /** Microseconds since 1970, if the day has one offset throughout. */
  startUs: number | undefined;
  zoned: boolean;
}

/**
 * Reads the times of one log, as microseconds since 1970. Luxon reads each day and zone once, since asking it for
 * every one of a million rows would take minutes.
 */
export class LogTimes {
  readonly warnings = new Set<string>();
  /** The smallest step that the latest time spells, in microseconds. */
  step = 0;
  /** The offset of the zone that the latest time names, in microseconds. A number is in UTC. */
  offset: number | undefined;
  readonly #days = new Map<string, LogDay>();
  #dayFirst: boolean | undefined;
  #mayBeYearFirst: boolean | undefined;

  /**
   * `allTimes` gives every time in the log, in which one date such as 25/03 settles how to read the others.
   * `unitDigits` is 3 if the header says that numbers are milliseconds, and so on.
   */
  constructor(
    private readonly zone: Zone | undefined,
    private readonly allTimes: () => Iterable<string>,
    private readonly unitDigits?: number,
  ) {}

  read(spelled: string, line: number): number {
    if (spelled.length > longestTime) throw notATime(spelled, line);
    const text = spelled.replace(narrowSpaces, ' ');
    const number = /^(\d+|\d{1,3}(?:[, ]\d{3}){2,})(?:[.,](\d+))?$/.exec(text);
    if (number) return this.#epoch(number[1].replace(/\D/g, ''), number[2] ?? '', line);
    const [, date, hours = '', minutes = '', seconds = '', fraction = '', half, rest = ''] =
      compactIso.exec(text) ?? dateAndTime.exec(text) ?? [];
    const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
    const [minute, second] = [Number(minutes), Number(seconds)];
    const inRange = Number(hours) <= (half ? 12 : 23) && minute <= 59 && second <= 60;
    const day = date !== undefined && inRange ? this.#day(date, rest, line) : undefined;
    if (!day) throw notATime(text, line);
    this.offset = day.zoned ? day.midnight.offset * 60 * secondUs : undefined;
    this.step = seconds ? secondUs / 10 ** fraction.length : minutes ? 60 * secondUs : dayMs * 1000;
    const withinMinute = second * secondUs + Number(fraction.padEnd(6, '0').slice(0, 6));
    if (day.startUs !== undefined) return day.startUs + (hour * 60 + minute) * 60 * secondUs + withinMinute;

    const time = day.midnight.set({ hour, minute });
    const skipped = time.hour !== hour || time.minute !== minute;
    if (skipped || time.getPossibleOffsets().length > 1) {
      const problem = skipped ? 'never happened' : 'happened twice';
      throw new BadHistory(
        `${shown(text)} ${problem} in ${time.zoneName}, where the clocks changed that day; export the times in UTC, or with their offsets`,
        line,
      );
    }
    return time.toMillis() * 1000 + withinMinute;
  }

  /** Unless the header names the unit, the size tells it, since no log is from before 1973 or after 2200. */
  #epoch(digits: string, fraction: string, line: number): number {
    const { unitDigits } = this;
    const finerDigits = unitDigits ?? [0, 3, 6, 9].find((finer) => digits.length <= 11 + finer) ?? 9;
    const whole = digits.padStart(finerDigits, '0');
    if (unitDigits === undefined && compactMinute.test(whole)) {
      throw new BadHistory(`${whole} could be a date or a number since 1970; write it like 2026-03-01T10:00:00Z`, line);
    }
    const seconds = Number(whole.slice(0, whole.length - finerDigits));
    if (seconds > 7.3e9 || (!unitDigits && seconds > 30_000 && seconds < 60_000 && fraction !== '')) {
      const guess = seconds > 7.3e9 ? 'is too large for a time since 1970' : "looks like a spreadsheet's count of days";
      throw new BadHistory(`${whole}${fraction && `.${fraction}`} ${guess}; write it like 2026-03-01T10:00:00Z`, line);
    }
    if (seconds < 1e8 && !unitDigits)
      this.warnings.add('some times are small numbers, and were read as seconds since 1970');
    this.offset = 0;
    this.step = secondUs / 10 ** (finerDigits + fraction.length);
    return seconds * secondUs + Number((whole.slice(whole.length - finerDigits) + fraction).padEnd(6, '0').slice(0, 6));
  }

  #day(date: string, rest: string, line: number): LogDay | undefined {
    // Go adds a reading of its monotonic clock.
    if (rest.length > 9) rest = rest.replace(/ m=\S+$/, '');
    const known = this.#days.get(`${date} ${rest}`);
    if (known) return known;
    // date(1) prints the year last.
    const [, zoneText, year = ''] = /^(.*?)((?:^| )\d{4})?$/s.exec(rest)!;
    const zone = zoneText === '' ? (this.zone ?? FixedOffsetZone.utcInstance) : zoneIn(zoneText, line);
    const words = `${date} ${year}`
      .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+|(?<=\d)(st|nd|rd|th)\b/gi, '')
      .replace(/[-/.,\s]+/g, ' ')
      .trim();
    let midnight: DateTime | undefined;
    for (const format of this.#formatsOf(date, line)) {
      if (!midnight?.isValid) midnight = DateTime.fromFormat(words, format, { zone, locale: 'en-US' });
    }
    if (!midnight?.isValid) return undefined;
    const ms = midnight.toMillis();
    // A change of the clocks just outside the day can make a time inside it ambiguous.
    const steady = zone.offset(ms - dayMs / 8) === zone.offset(ms + dayMs + dayMs / 8);
    const day = { midnight, startUs: steady ? ms * 1000 : undefined, zoned: zoneText !== '' };
    this.#days.set(`${date} ${rest}`, day);
    return day;
  }

  #formatsOf(date: string, line: number): string[] {
    const [, first, separator, second, year] = yearLast.exec(date) ?? [];
    if (first === undefined) return otherDates;
    if (year.length === 2 && (this.#mayBeYearFirst ??= this.#looksYearFirst())) {
      throw new BadHistory(`in ${shown(date)} the year could come first or last; write dates like 2026-03-01`, line);
    }
    // Nobody writes the month first with dots.
    const dayFirst = separator === '.' || (this.#dayFirst ??= this.#settledOrder());
    if (dayFirst === undefined && Number(first) !== Number(second)) {
      throw new BadHistory(
        `in ${shown(date)} either the day or the month could come first; write dates like 2026-03-01`,
        line,
      );
    }
    return [`${dayFirst ? 'd M' : 'M d'} ${'y'.repeat(year.length)}`];
  }

  /** Of dates such as 26-03-01 and 26-04-05, the last field changes as a day does, and the first as a year. */
  #looksYearFirst(): boolean {
    const [firsts, lasts] = [new Set<number>(), new Set<number>()];
    for (const text of this.allTimes()) {
      const [, first, , second, last] = yearLast.exec(text) ?? [];
      if (first === undefined) continue;
      if (first.length < 2 || Number(second) > 12 || Number(last) > 31) return false;
      firsts.add(Number(first));
      lasts.add(Number(last));
    }
    const spread = (numbers: Set<number>) => Math.max(...numbers) - Math.min(...numbers);
    return spread(lasts) > spread(firsts);
  }

  #settledOrder(): boolean | undefined {
    for (const text of this.allTimes()) {
      const [, first, , second] = yearLast.exec(text) ?? [];
      if (Number(first) > 12 || Number(second) > 12) return Number(first) > 12;
    }
    return undefined;
  }
}

/** The zone after a time. An offset counts, whatever name follows it. An abbreviation alone, such as IST, has several meanings. */
function zoneIn(text: string, line: number): Zone {
  const [, hours, minutes = '00'] = /^(?:UTC|GMT)?([+-]\d\d?):?(\d\d)?(?![\d:])/i.exec(text) ?? [];
  const name = hours
    ? `utc${hours}:${minutes}`
    : /^(Z|UTC?|GMT)(\[.*\])?$/i.test(text)
      ? 'utc'
      : text.replace(/^\[|\]$/g, '');
  const zone = /^utc|\//.test(name) ? Info.normalizeZone(name) : undefined;
  if (zone?.isValid) return zone;
  throw new BadHistory(
    `the zone ${shown(text)} is not known or has several meanings; write an offset such as +01:00`,
    line,
  );
}

/** A moment as a date, from its nanoseconds since 1970. */
export function dateOf(time: number, zone: Zone | undefined): string {
  return DateTime.fromMillis(Math.round(time / 1e6), { zone: zone ?? 'utc' })
    .toISO({ suppressMilliseconds: true })!
    .replace('T', ' ')
    .replace(/Z$/, ' UTC');
}
