import { type PatternName, patternNames, type ProgramFile } from './file.ts';
import type { Tail } from './output.ts';

/** Reads a program's lines as `fencepost check` reads its logs. */
export interface LineReader {
  /** A line that matches two patterns is returned twice. Throws at a pattern that takes too long. */
  match(lines: readonly string[]): { at: number; name: PatternName }[];
  /** The time that a line gives for itself, cut down to whole steps. Without a zone it may be hours off. */
  timeOf(line: string, nowMs: number): { ms: number; stepMs: number; zoned: boolean } | undefined;
}

/** What a copy did besides winning and losing. `key` is the one that it campaigns for. */
export type ProgramEvent = { key: string } & (
  | { f: 'copy'; value: { state: 'starting' | 'running' | 'signalled' | 'exited'; how?: string; terms?: false } }
  | { f: 'work' | 'late'; value: { ms?: number; text?: string } }
);

/** A program file, and what all its copies have shown of it so far. */
export class Program {
  /** Whether its copies contend for one lock, whatever their `KEY`. */
  hasOneLock = false;
  readonly #matched = new Set<PatternName>();
  /** For each pattern, the output of the latest copy that had cause to print such a line. */
  readonly #expected = new Map<PatternName, Tail>();
  /** The copy that last won each key. */
  readonly #leaders = new Map<string, { tail: Tail; claims: boolean }>();
  readonly #noted = new Set<string>();

  constructor(
    readonly path: string,
    readonly file: ProgramFile,
    readonly reader: LineReader,
  ) {}

  /** With `work` alone, nothing says when a term begins or ends. */
  get hasTerms(): boolean {
    return (this.file.won ?? this.file.leads) !== undefined;
  }

  /** Why a copy has not been seen to win. */
  missingSign(): string {
    const name = this.hasTerms ? 'won' : 'work';
    const pattern = this.file[name];
    return pattern === undefined || this.#matched.has(name)
      ? 'leads never exited with 0'
      : `no line matched ${name}: "${pattern}"`;
  }

  matched(name: PatternName): void {
    this.#matched.add(name);
  }

  expected(name: PatternName, output: Tail): void {
    if (this.file[name] !== undefined) this.#expected.set(name, output);
  }

  won(key: string, copy: { tail: Tail; claims: boolean }): void {
    const former = this.#leaders.get(key);
    if (former !== copy && former?.claims) this.expected('lost', former.tail);
    this.#leaders.set(key, copy);
    this.expected('work', copy.tail);
  }

  /** Says so of each pattern that has matched no line, although a copy had cause to print one. */
  unmatched(names: readonly PatternName[] = patternNames): string[] {
    return [...this.#expected]
      .filter(([name]) => names.includes(name) && !this.#matched.has(name))
      .map(([name, output]) => `no line of ${this.path} has matched ${name}: "${this.file[name]}"; ${output.quoted}`);
  }

  /** Whether this is the first time that something of this kind is to be said. */
  isNews(kind: string): boolean {
    return !this.#noted.has(kind) && Boolean(this.#noted.add(kind));
  }
}
