// A column without a role can change what a row means: it may say that an attempt failed, or tell two elections apart.
// So a log is judged both with and without what such columns seem to say, and has a verdict only if the two agree.
import { shown } from '../../../history/values.ts';
import { slot } from '../../../slot.ts';
import { isNamedLike, meaningOf } from './columns.ts';
import { judgeTerms, type JudgedLog, type LogRules } from './judge.ts';
import type { LeaderLog } from './read.ts';
import { nodeAndKey, placeOf, termsOfEntries, type LogEntry } from './terms.ts';
import { withWork, type WorkLines } from './work.ts';

const scopeNames =
  /^(namespace|ns|cluster|env|environment|stage|tenant|project|scope|group|database|db|partition|shard)$/;
/** A field of a program's lines has no role unless the user gives it one. */
const keyNames = /^(key|lock|resource|election|lease)$/;
const outcomeNames = /^(result|outcome|success|successful|succeeded|ok|acquired|granted|won)$/;
/** These tell of a node, or of why its term ended. */
const descriptiveNames =
  /^(zone|az|region|dc|datacenter|rack|site|node|host|hostname|ip|address|version|level|severity|reason|cause|notes?|comments?|duration)$/;

const success = /^(|ok|okay|success|successful|succeeded|true|t|yes|y|1|2\d\d)$/i;
const noError = /^(|-|0|false|null|none|<?nil>?)$/i;
const failure =
  /^(fail(ed|ure|s)?|denied|refused|rejected|time(d.?)?out|busy|conflict|error|not|could not|unable)(?![a-z])/i;

const cellIn = ({ file, cells }: LogEntry, column: string): string | undefined => cells[file.unused.get(column) ?? -1];
const cellOf = (entry: LogEntry, column: string): string => cellIn(entry, column) ?? '';

function varies(entries: readonly LogEntry[], column: string): boolean {
  const first = entries.find((entry) => cellIn(entry, column) !== undefined);
  return entries.some(
    (entry) => (cellIn(entry, column) ?? cellOf(first ?? entry, column)) !== cellOf(first ?? entry, column),
  );
}

/** The rows that seem to tell of an attempt that failed, each with the column that says so. */
function failedAttempts(entries: readonly LogEntry[], columns: readonly string[]): Map<LogEntry, string> {
  const failed = new Map<LogEntry, string>();
  for (const column of columns) {
    const isOutcome = isNamedLike(column, outcomeNames);
    const isError = isNamedLike(column, /^(error|err|exception)$/);
    const meanings = new Map<string, boolean>();
    const isFailure = (cell: string): boolean => {
      if (isError) return !noError.test(cell);
      return failure.test(cell) || (isOutcome && !success.test(cell) && !meaningOf(cell, []));
    };
    for (const entry of entries) {
      // An error is a usual way to lose the lead.
      if (entry.kind === 'end' || entry.kind === 'exit' ? !isOutcome : entry.kind === 'term' && isError) continue;
      const cell = cellOf(entry, column);
      if (slot(meanings, cell, () => isFailure(cell))) failed.set(entry, column);
    }
  }
  return failed;
}

/** Whether the column has several values, of which two nodes share one. Without that, it describes a node or a row. */
function groupsNodes(entries: readonly LogEntry[], column: string): boolean {
  const owners = new Map<string, string>();
  let shared = false;
  for (const entry of entries)
    if (slot(owners, cellOf(entry, column), () => entry.owner) !== entry.owner) shared = true;
  return shared && owners.size > 1 && !owners.has('');
}

interface Rows {
  entries: readonly LogEntry[];
  work: readonly WorkLines[];
}

/** Work goes with its node's last row. */
function keyedBy({ entries, work }: Rows, columns: readonly string[]): Rows {
  if (columns.length === 0) return { entries, work };
  const keyed = entries.map((entry) => ({
    ...entry,
    key: [...columns.map((column) => cellOf(entry, column)), entry.key ?? []].flat().join('/'),
  }));
  const keys = new Map(work.length === 0 ? [] : entries.map((entry, at) => [nodeAndKey(entry), keyed[at].key]));
  return { entries: keyed, work: work.map((lines) => ({ ...lines, key: keys.get(nodeAndKey(lines)) ?? lines.key })) };
}

const mayBeKey = (column: string): string =>
  `the column ${shown(column)} may tell elections apart; give --columns key=NAME for each column of the key, or ignore=${column}`;

const statusOf = ({ result }: JudgedLog) => result.guarantees[0].status;

/** Judges logs of who led when. It is inconclusive where the verdict depends on a column without a role. */
export function judgeLeaderLog(log: LeaderLog, rules: LogRules): JudgedLog {
  const { entries, work, terms, unused, doubts, leaseMs } = log;
  const plain = judgeTerms(log, rules, doubts);
  // The operations of the report are the terms as they were first read.
  let calls: Map<string, number> | undefined;
  const judge = (some: Rows): JudgedLog => {
    calls ??= new Map(terms.map((term) => [placeOf(term), term.call]));
    const found = withWork(termsOfEntries(some.entries), some.work, leaseMs);
    for (const term of found.terms) term.call = calls.get(placeOf(term)) ?? 0;
    return judgeTerms(found, rules, doubts);
  };
  const inDoubt = (cause: string): JudgedLog => ({
    ...plain,
    keys: plain.keys.map((ofKey) => ({ ...ofKey, overlaps: [] })),
    result: {
      guarantees: [
        {
          name: plain.result.guarantees[0].name,
          status: 'inconclusive',
          reason: `the log can be read in two ways: ${cause}`,
        },
      ],
      violations: [],
      findings: [],
    },
  });

  const columns = unused.filter((column) => !isNamedLike(column, descriptiveNames));
  const failed = failedAttempts(entries, columns);
  const scopes = columns.filter(
    (column) =>
      (isNamedLike(column, scopeNames) || (entries[0]?.key === null && isNamedLike(column, keyNames))) &&
      varies(entries, column),
  );
  const causes = scopes.map(mayBeKey);
  for (const [entry, column] of failed) {
    const word = cellOf(entry, column);
    causes.push(
      `${shown(word)} on ${placeOf(entry)} may say that an attempt failed; leave such rows out with --columns ` +
        `ignore=${word}, or count them with ignore=${column}`,
    );
    break;
  }
  const narrowed = keyedBy({ entries: entries.filter((entry) => !failed.has(entry)), work }, scopes);
  const narrow = causes.length > 0 ? judge(narrowed) : plain;
  if (statusOf(narrow) !== statusOf(plain)) return inDoubt(causes.join('; and '));
  if (statusOf(plain) !== 'broken') return plain;

  const key = columns.find(
    (column) => groupsNodes(narrowed.entries, column) && statusOf(judge(keyedBy(narrowed, [column]))) === 'held',
  );
  if (key !== undefined) return inDoubt(mayBeKey(key));
  const remarks = [...(narrow.result.remarks ?? [])];
  if (columns.length > 0 && narrowed.entries[0]?.key === null) {
    remarks.push(
      `All rows were taken for one election. If one of ${shown(columns, 200)} tells elections apart, give --columns key=NAME.`,
    );
  }
  if (columns.includes('mode'))
    remarks.push('No "mode" is read or write, so the lock was not taken for a read-write lock.');
  return remarks.length === 0 ? narrow : { ...narrow, result: { ...narrow.result, remarks } };
}
