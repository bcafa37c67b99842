import { DateTime, SystemZone } from 'luxon';
import { BadHistory } from '../../../../history/history.ts';
import { LogTimes, narrowSpaces } from '../times.ts';
import { fieldsOfLine, isStructured, type LineFields } from './fields.ts';

/** A time as a line spells it. */
export type Stamp = {
  /** What `LogTimes` reads, once the part that it lacks is put before it. */
  text: string;
  lacks?: 'year' | 'date';
  /** A name such as CET that followed it, and may have several meanings. */
  abbreviation?: string;
};

export const timeFields =
  'time ts timestamp @timestamp @t t asctime datetime __realtime_timestamp timemillis t.$date date'.split(' ');

const months = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
const month = `(?:${months.join('|')})`;
const clock = String.raw`\d\d?:\d\d(?::\d\d(?:[.,]\d+|:\d{3}\b)?)?(?: [AP]M\b)?`;
const zone = String.raw`(?:Z\b|[+-]\d\d(?::?\d\d)?\b| [+-]\d\d:?\d\d\b| (?:UTC|GMT)(?:[+-][\d:]+)?\b)?`;
const abbreviation = String.raw`(?: (?<abbreviation>(?:[ECMP][SD]|[CEW]ES?|A[ECWK][SD]|NZ[SD]|[BIJKH]S|SG|HK)T|MSK)\b)?`;
const dates = [
  String.raw`\d{1,4}[-/.]\d\d?[-/.]\d{1,4}`,
  String.raw`\d\d?[-/ ]${month}[-/ ]\d{4}`,
  String.raw`${month} +\d\d?,? \d{4}`,
];
const forms = [
  String.raw`\b[IWEF](?<klogMonth>[01]\d)(?<klogDay>[0-3]\d) (?<klogClock>\d\d:\d\d:\d\d(?:\.\d+)?)`,
  String.raw`(?<!\d)(?<whole>(?:${dates.join('|')})(?:[T_:]|,? +| - )${clock}${zone}|\d{8}[T ]\d\d:?\d\d:?\d\d(?:\.\d+)?${zone})`,
  String.raw`\b(?<month>${month}) +(?<day>\d\d?) (?<clock>${clock}${zone})`,
  String.raw`^\W?(?<number>1\d{9}(?:\.\d+|(?:\d{3}){0,3})|1\.\d+e\+09)\b`,
  String.raw`(?<![\d:])(?<clockAlone>\d\d:\d\d:\d\d(?:[.,]\d+)?)(?![\d:])`,
];
const firstTime = new RegExp(String.raw`(?:${forms.join('|')})${abbreviation}(?: (?<year>20\d\d)\b)?`);

/** The first time in a text. */
export function stampIn(text: string): Stamp | undefined {
  const found = firstTime.exec(text.replace(narrowSpaces, ' '))?.groups;
  if (!found) return undefined;
  const { whole, number, clockAlone, year, abbreviation } = found;
  if (number) return { text: number.includes('e') ? Number(number).toFixed(6) : number };
  if (whole) return { text: whole.replace(' - ', ' ').replace(/(:\d\d:\d\d):(\d{3})\b/, '$1.$2'), abbreviation };
  if (clockAlone) return { text: clockAlone, lacks: 'date', abbreviation };
  if (found.klogClock) return { text: `${found.klogMonth}-${found.klogDay} ${found.klogClock}`, lacks: 'year' };
  const rest = `${months.indexOf(found.month) + 1}-${found.day} ${found.clock}`;
  return year ? { text: `${year}-${rest}`, abbreviation } : { text: rest, lacks: 'year', abbreviation };
}

/** A line's own time: a known field's, or else the first in its text. In plain text, `time=` may be any time. */
export function stampOf(text: string, fields: LineFields): Stamp | undefined {
  for (const name of isStructured(text) ? timeFields : []) {
    const stamp = fields.has(name) ? stampIn(fields.get(name)!) : undefined;
    if (stamp && stamp.lacks !== 'date') return stamp;
  }
  return stampIn(text);
}

export interface LineTime {
  /** Milliseconds since 1970. */
  ms: number;
  /** The smallest step that the line spells, such as 1000 for whole seconds. */
  stepMs: number;
  /** Without a zone it was read in this machine's, and may be off by whole quarters of an hour. */
  zoned: boolean;
}

/** The time that a line gives for itself, if it has one that can be read. A year or a date that it lacks is the nearest to `nowMs`. */
export function timeOfLine(text: string, nowMs: number): LineTime | undefined {
  const stamp = stampOf(text, fieldsOfLine(text));
  if (!stamp) return undefined;
  const days = stamp.lacks ? [0, -1, 1].map((days) => DateTime.fromMillis(nowMs).plus({ days })) : [];
  const starts = stamp.lacks
    ? days.map((day) => (stamp.lacks === 'year' ? `${day.year}-` : `${day.toISODate()} `))
    : [''];
  const times = new LogTimes(SystemZone.instance, () => []);
  try {
    const readings = [...new Set(starts)].map((start) => times.read(start + stamp.text, 0) / 1000);
    const ms = readings.reduce((best, one) => (Math.abs(one - nowMs) < Math.abs(best - nowMs) ? one : best));
    return { ms, stepMs: times.step / 1000, zoned: times.offset !== undefined };
  } catch (error) {
    if (error instanceof BadHistory) return undefined;
    throw error;
  }
}
