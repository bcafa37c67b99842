// The lines of client-go's leader election, and of the programs that are built on it, such as controller-runtime.
import type { LogEntry } from '../terms.ts';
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
