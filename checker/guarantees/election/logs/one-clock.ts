import type { Zone } from 'luxon';
import { BadHistory } from '../../../history/history.ts';
import { placeOf, type LogPlace } from './terms.ts';

/** A time before 1973 counts from something else, such as a process's start, or stands for none. Dates are after 2001. */
const areOfTwoClocks = (a: number, b: number): boolean => Math.min(a, b) < 1e14 && Math.max(a, b) > 1e15;

/** Refuses times of one election that cannot be compared. */
export class OneClock {
  #first: { time: number; place: LogPlace } | undefined;
  #zoned: LogPlace | undefined;
  #unzoned: LogPlace | undefined;

  /** `zone` is that of times which name none. */
  constructor(private readonly zone: Zone | undefined) {}

  check(time: number, zoned: boolean, place: LogPlace): void {
    const first = (this.#first ??= { time, place });
    if (areOfTwoClocks(first.time, time)) {
      throw new BadHistory(
        `a time on ${placeOf(place)} and one on ${placeOf(first.place)} are decades apart, so they are not of one ` +
          'clock; write both as dates, or as numbers since 1970',
        place.line,
      );
    }
    if (zoned) this.#zoned ??= place;
    else this.#unzoned ??= place;
    if (this.zone || !this.#zoned || !this.#unzoned) return;
    throw new BadHistory(
      `a time on ${placeOf(this.#zoned)} has a zone, but one on ${placeOf(this.#unzoned)} has none; ` +
        'give the zone of those without one with --zone, such as --zone UTC',
      place.line,
    );
  }
}
