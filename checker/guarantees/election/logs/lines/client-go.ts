// The lines of client-go's leader election, and of the programs that are built on it, such as controller-runtime.
import { nodeAndKey, type LogEntry } from '../terms.ts';
import { longestLeaseMs } from '../work.ts';
import { fieldsOfLine } from './fields.ts';
import { LinePatterns, type PatternSources } from './patterns.ts';

const ofLease =
  /(?:(?<start>[Ss]uccessfully acquired)|(?<end>[Ff]ailed to renew)|(?<renew>[Ss]uccessfully renewed)|(?<campaign>[Aa]ttempting to acquire leader)) lease(?: +(?<lease>[\w./-]{0,600}\w))?/;
/** A manager or a scheduler prints these as it stops, whether or not it led. */
const ofExit =
  /[Ll]eader ?election lost|Stopping and waiting for leader election runnables|Requested to terminate, exiting/;
const anyOfThem = / lease|election |to terminate/;

const wins = ['successfully acquired lease a/b', '"Successfully acquired lease" lock="a/b"'];

/** Whether the patterns leave it to client-go's lines to say who won, or find those very lines and no more. */
export function isOfClientGo(patterns: PatternSources = {}): boolean {
  if (patterns.won === undefined) return true;
  if (Object.values(patterns).some((source) => /<(who|key)>/.test(source ?? ''))) return false;
  return new LinePatterns({ won: patterns.won }).match(wins).length > 0;
}

/** What a line of client-go says, if it is one. */
export function clientGoEvent(text: string): { kind: LogEntry['kind']; key?: string; isKnown: true } | undefined {
  if (!anyOfThem.test(text)) return undefined;
  const found = ofLease.exec(text)?.groups;
  if (!found) return ofExit.test(text) ? { kind: 'exit', isKnown: true } : undefined;
  const kind = (['start', 'end', 'renew', 'campaign'] as const).find((one) => found[one])!;
  // Other programs have leases too, but do not call them `namespace/name`.
  const isLease = found.lease?.includes('/') || text.includes('leaderelection');
  const key = fieldsOfLine(text).get('lock') ?? (isLease ? found.lease : undefined);
  return key ? { kind, key, isKnown: true } : undefined;
}

/**
 * client-go logs a failed renewal, then tries to release the lease, and only then tells the program to stop. So where
 * the program's exit follows, the term lasts until that.
 *
 *     a  ──failed to renew────(release times out)────election lost
 *     b  ──────────────────────────────────acquired───────────────
 */
export function untilExits(entries: readonly LogEntry[]): LogEntry[] {
  // An exit in whole seconds may seem to precede the failure.
  const latest = ({ kind, time, file }: LogEntry) => time + (kind === 'exit' ? file.resolution : 0);
  const kept: LogEntry[] = [];
  const places = new Map<string, number>();
  for (const entry of entries.toSorted((a, b) => latest(a) - latest(b))) {
    const at = places.get(nodeAndKey(entry)) ?? -1;
    const follows =
      entry.kind === 'exit' && kept[at]?.kind === 'end' && entry.time - kept[at].time < longestLeaseMs * 1000;
    if (!follows) places.set(nodeAndKey(entry), kept.push(entry) - 1);
    else {
      if (entry.time > kept[at].time) kept[at] = { ...entry, kind: 'end' };
      places.delete(nodeAndKey(entry));
    }
  }
  return kept;
}
