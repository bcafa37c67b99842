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
const ofBoot = /[Ss]tarting (manager|metrics server|Kubernetes Scheduler)/;
const anyOfThem = / lease|election |to terminate|tarting /;

/** A `boot` says only that later lines are a new process's. */
export type ClientGoKind = LogEntry['kind'] | 'boot';

const wins = ['successfully acquired lease a/b', '"Successfully acquired lease" lock="a/b"'];

/** Whether the patterns leave it to client-go's lines to say who won, or find those very lines and no more. */
export function isOfClientGo(patterns: PatternSources = {}): boolean {
  if (patterns.won === undefined) return true;
  if (Object.values(patterns).some((source) => /<(who|key)>/.test(source ?? ''))) return false;
  return new LinePatterns({ won: patterns.won }).match(wins).length > 0;
}

/** What a line of client-go says, if it is one. */
export function clientGoEvent(text: string): { kind: ClientGoKind; key?: string; isKnown: true } | undefined {
  if (!anyOfThem.test(text)) return undefined;
  const found = ofLease.exec(text)?.groups;
  if (!found && ofExit.test(text)) return { kind: 'exit', isKnown: true };
  if (!found) return ofBoot.test(text) ? { kind: 'boot', isKnown: true } : undefined;
  const kind = (['start', 'end', 'renew', 'campaign'] as const).find((one) => found[one])!;
  // Other programs have leases too, but do not call them `namespace/name`.
  const isLease = found.lease?.includes('/') || text.includes('leaderelection');
  const key = fieldsOfLine(text).get('lock') ?? (isLease ? found.lease : undefined);
  return key ? { kind, key, isKnown: true } : undefined;
}

/**
 * The leases that a process has named so far. One file may hold several processes, one after the other, and the exit of
 * one must not end the term of another that crashed.
 */
export class ProcessLeases {
  #keys: string[] | undefined;
  #pid = '';
  #hasExited = false;

  /** Takes each of client-go's lines, in the order of the file. Only klog's have a `pid`. */
  note(kind: ClientGoKind, key: string | undefined, pid: string): void {
    const isNew =
      kind === 'boot' || (kind === 'campaign' && this.#hasExited) || (pid && this.#pid && pid !== this.#pid);
    if (isNew) [this.#keys, this.#hasExited] = [[], false];
    if (key !== undefined && !this.#keys?.includes(key)) (this.#keys ??= []).push(structuredClone(key));
    this.#hasExited ||= kind === 'exit';
    this.#pid = pid || this.#pid;
  }

  /** The leases of a line that names none: all for an exit, and else the only one. Undefined stands for one not known. */
  of(kind: string): readonly (string | undefined)[] {
    return this.#keys && (kind === 'exit' || this.#keys.length === 1) ? this.#keys : [undefined];
  }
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
