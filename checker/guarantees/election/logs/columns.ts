import { BadHistory } from '../../../history/history.ts';
import { lostBytes } from '../../../history/text.ts';
import { shown } from '../../../history/values.ts';
import type { Mode } from '../holders/coexist.ts';
import type { EventKind, LogRow } from './terms.ts';

/**
 * What a column may hold, each with its usual names. A name after `|` is vaguer, and counts only if no column has one
 * from before it. The names of `start` and `end` are also the words for the events that start and end a term.
 */
const usualNames = {
  who: 'who node host hostname pod instance owner holder leader member replica candidate | server client process identity machine worker',
  start:
    'start started starts begin began gain gained acquire acquired elected won granted became promoted | from since renewed renew',
  end: 'end ended ends stop stopped lose lost loss release released resign resigned expire expired revoked demoted steppeddown stepdown finish finished | to until',
  time: 'time timestamp ts datetime | at when date created logged eventtime',
  event: 'event action transition | state status type kind op message msg',
  key: 'key lock resource election lease | partition shard',
  token: 'token fencing fence | term epoch revision generation',
  mode: 'mode | access',
};

export type ColumnRole = keyof typeof usualNames;

/** From `--columns`: each pair says that a column, or a word for an event, has a role. */
export type ColumnNames = readonly (readonly [role: ColumnRole | EventKind, name: string])[];

/** The columns of each role, and those that have none. A log has `start` and `end`, or else `time` and `event`. */
export type ColumnPlaces = Record<ColumnRole | 'unused', number[]>;

/** These tell two processes on one host apart, so they are part of `who`. */
const processNames = /^(pid|process|identity|container)$/;

const shapes: ColumnRole[][] = [
  ['who', 'start', 'end'],
  ['who', 'time', 'event'],
];

const roles = Object.keys(usualNames) as ColumnRole[];
const [clearNames, vagueNames] = [0, 1].map(
  (half) =>
    new Map(
      roles.flatMap((role) =>
        usualNames[role]
          .split(' | ')
          [half].split(' ')
          .map((name) => [name, role] as const),
      ),
    ),
);

const eventWords = new Map<string, EventKind>([
  ...['leader', 'leading', 'master', 'primary', 'active', 'true'].map((word) => [word, 'state'] as const),
  ...['locked', 'lock'].map((word) => [word, 'start'] as const),
  ...['follower', 'unlocked', 'unlock', 'standby', 'crashed', 'false'].map((word) => [word, 'end'] as const),
  ...['renew', 'renewed', 'heartbeat', 'extended', 'refreshed'].map((word) => [word, 'renew'] as const),
]);

/** Words that add nothing to a name, as in `acquired_at`, `nodeName` and `Start time (UTC)`. */
const suffixes =
  /^(at|on|id|name|type|time|timestamp|ts|date|datetime|utc|epoch|unix|s|sec|seconds|ms|millis|us|micros|ns|nanos|token)$/;
const subjects = /^(the|leader|leadership|leading|lead|lock|lease|term|election|event)$/;

const wordsOf = (name: string): string[] =>
  name
    .slice(0, 200)
    .normalize('NFKC')
    .replace(/\s/g, ' ')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .match(/[\p{L}\p{N}\p{Cc}]+/gu) ?? [];

const sameName = (a: string, b: string): boolean => wordsOf(a).join('') === wordsOf(b).join('');

/** The name, and then what is left of it as the words that add nothing are dropped. */
function spellingsOf(name: string): string[] {
  const words = wordsOf(name);
  const bare = words.filter((word, at) => at === 0 || !suffixes.test(word));
  const without = (some: string[]) => some.filter((word) => !subjects.test(word));
  // A name in one letter case has lost its word breaks, as `acquiredat` has.
  const unbroken = words.join('').replace(/(at|id|name|time)$/, '');
  return [words, bare, without(bare), without(words), [unbroken]].map((some) => some.join(''));
}

export const isNamedLike = (name: string, names: RegExp): boolean =>
  spellingsOf(name).some((spelling) => names.test(spelling));

function usualRole(name: string, names: ReadonlyMap<string, ColumnRole>): ColumnRole | undefined {
  const known = spellingsOf(name).find((spelling) => clearNames.has(spelling) || vagueNames.has(spelling));
  return known === undefined ? undefined : names.get(known);
}

/** Reads `--columns who=pod_name,start=began`. Throws, with a message for the user, at anything else. */
export function parseColumnNames(text: string): ColumnNames {
  return text.split(',').map((pair) => {
    const [, left = '', name] = /^([^=]+)=(.*\S.*)$/s.exec(pair) ?? [];
    const role = (['renew', 'ignore'] as const).find((word) => sameName(word, left)) ?? usualRole(left, clearNames);
    if (role !== undefined) return [role, name.trim()];
    throw new Error(
      `invalid --columns ${pair}: write ROLE=NAME, such as who=pod_name, where ROLE is one of ${roles.join(', ')}, renew or ignore`,
    );
  });
}

export const isGiven = (name: string, given: ColumnNames, role?: string): boolean =>
  given.some(([its, column]) => (role ?? its) === its && sameName(column, name));

/** For each role, the columns that could have it. */
function candidatesIn(header: readonly string[], given: ColumnNames): Record<ColumnRole, number[]> {
  const where = (test: (name: string) => boolean) => header.flatMap((name, at) => (test(name) ? at : []));
  const entries = roles.map((role) => {
    const named = where((name) => isGiven(name, given, role) || (role === 'start' && isGiven(name, given, 'renew')));
    if (named.length > 0 || given.some(([its]) => its === role)) return [role, named];
    const [clear, vague] = [clearNames, vagueNames].map((names) =>
      where((name) => !isGiven(name, given) && usualRole(name, names) === role),
    );
    return [role, clear.length > 0 ? clear : vague];
  });
  return Object.fromEntries(entries);
}

/** How many roles a row names. The row with the most, among the first of a file, is its header. */
export function rolesNamed(row: readonly string[], given: ColumnNames): number {
  return Object.values(candidatesIn(row, given)).filter((places) => places.length > 0).length;
}

/** Whether these columns are enough for a row of a table. A term may lack its end. */
export function hasShape(header: readonly string[], given: ColumnNames): boolean {
  const candidates = candidatesIn(header, given);
  return shapes.some((shape) => shape.every((role) => role === 'end' || candidates[role].length > 0));
}

/** The mode that a word stands for. */
export function modeOf(word: string): Mode | undefined {
  const [, read, write] =
    /^(?:(r|ro|read|reader|read.?only|s|shared?)|(w|rw|write|writer|x|exclusive))(?:.?lock)?$/i.exec(word) ?? [];
  return read ? 'read' : write ? 'write' : undefined;
}

export function placesOf({ cells: header, line }: LogRow, rows: readonly LogRow[], given: ColumnNames): ColumnPlaces {
  const candidates = candidatesIn(header, given);
  // A column `mode` may be of anything, such as `automatic` and `manual`.
  candidates.mode = candidates.mode.filter(
    (place) => isGiven(header[place], given, 'mode') || rows.some(({ cells }) => modeOf(cells[place] ?? '')),
  );
  const lacking = shapes.map((shape) => shape.filter((role) => candidates[role].length === 0));
  const nearest = lacking[1].length < lacking[0].length ? 1 : 0;
  const optional = (['key', 'token', 'mode'] as const).filter(
    (role) => candidates[role].length > 0 || given.some(([its]) => its === role),
  );
  const places: ColumnPlaces = {
    who: [],
    start: [],
    end: [],
    time: [],
    event: [],
    key: [],
    token: [],
    mode: [],
    unused: [],
  };
  for (const role of [...shapes[nearest], ...optional]) {
    const [place, other] = candidates[role];
    if (place === undefined) {
      if (header.some((name) => name.includes(lostBytes) || name.includes('\0')))
        throw new BadHistory('this header is not UTF-8 text; save the file as UTF-8', line);
      throw new BadHistory(
        `no column of ${shown(header, 200)} is known as "${role}"; a log of leaders has who, start and end, ` +
          `or time, who and event. Name the column with --columns ${role}=NAME`,
        line,
      );
    }
    const isCompound = (role === 'who' || role === 'key') && given.filter(([its]) => its === role).length > 1;
    if (other !== undefined && !isCompound) {
      throw new BadHistory(
        `both ${shown(header[place])} and ${shown(header[other])} could be "${role}"; choose with --columns ${role}=NAME`,
        line,
      );
    }
    places[role] = candidates[role];
  }
  const used = Object.values(places).flat();
  for (const [at, name] of header.entries()) {
    if (name === '' || used.includes(at) || isGiven(name, given, 'ignore')) continue;
    places[isNamedLike(name, processNames) ? 'who' : 'unused'].push(at);
  }
  return places;
}

const unitDigits = new Map(Object.entries({ ms: 3, millis: 3, us: 6, micros: 6, ns: 9, nanos: 9 }));

/** How many digits of a number are finer than a second, if all these names say so as `start_ms` does. */
export function unitDigitsOf(names: readonly string[]): number | undefined {
  const [first, ...others] = names.map((name) => unitDigits.get(wordsOf(name).at(-1) ?? ''));
  return others.every((other) => other === first) ? first : undefined;
}

/** What a word means as an event. */
export function meaningOf(word: string, given: ColumnNames): EventKind | undefined {
  // An election that starts or ends does not say who leads, as one that is won or lost does.
  const words = wordsOf(word);
  const isVague = words.includes('election') && !words.some((one) => one === 'won' || one === 'lost');
  const meanings = [
    given.find(([, name]) => sameName(name, word))?.[0],
    ...(isVague ? [] : spellingsOf(word)).map((spelling) => eventWords.get(spelling) ?? clearNames.get(spelling)),
  ];
  return meanings.find((it) => it === 'start' || it === 'state' || it === 'end' || it === 'renew' || it === 'ignore');
}

export function eventKindOf(word: string, given: ColumnNames, line: number): EventKind {
  const kind = meaningOf(word, given);
  if (kind !== undefined) return kind;
  throw new BadHistory(
    `the event ${shown(word)} is not known; say what it means with --columns start=WORD, end=WORD, renew=WORD or ignore=WORD`,
    line,
  );
}
