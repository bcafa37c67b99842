import { setFlagsFromString } from 'node:v8';
import { createContext, Script } from 'node:vm';
import { shown } from '../../../../history/values.ts';

export const patternNames = ['won', 'lost', 'work'] as const;
export type PatternName = (typeof patternNames)[number];

/** The regular expressions that find a program's lines, as the user wrote them. */
export type PatternSources = Partial<Record<PatternName, string>>;

export interface LineMatch {
  /** The index of the line. A line that matches two patterns has two matches. */
  at: number;
  name: PatternName;
  /** The groups `(?<who>…)` and `(?<key>…)`. */
  who?: string;
  key?: string;
}

/** A pattern took too long on the line with the index `at`. */
export class SlowPattern extends Error {
  constructor(
    readonly at: number,
    name: PatternName,
    source: string,
  ) {
    super(`the "${name}" pattern ${shown(source)} takes too long; simplify it, and put no repeat inside another`);
  }
}

/** Throws, with the cause alone, at what is no pattern. */
export function compilePattern(source: string): RegExp {
  // With this, V8 matches in linear time once it has backtracked too often, if the pattern allows that.
  setFlagsFromString('--enable-experimental-regexp-engine-on-excessive-backtracks');
  // Go, Python and Java spell these two so.
  const [, ignoreCase, rest] = /^(\(\?i\))?(.*)$/s.exec(source.replaceAll('(?P<', '(?<'))!;
  let pattern: RegExp;
  try {
    pattern = new RegExp(rest, ignoreCase ? 'i' : '');
  } catch (error) {
    const cause = (error as Error).message.split(': ').at(-1)!.toLowerCase();
    throw new Error(`${shown(source)} is not a regular expression (${cause})`);
  }
  if (inTime(() => pattern.test(''), spareMs) !== false) throw new Error(`${shown(source)} matches even an empty line`);
  return pattern;
}

/** Matching may use this much processor time at once, and earns it back with each character. */
const spareMs = 2000;
const msPerCharacter = 0.001;

const [script, context] = [new Script('work()'), createContext()];

/** Returns undefined if the time ran out. Only a script's timeout can interrupt a match. */
function inTime<Result>(work: () => Result, ms: number): Result | undefined {
  try {
    context.work = work;
    return script.runInContext(context, { timeout: Math.ceil(ms) });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return undefined;
  }
}

/** So few characters take little time with any pattern that `isPlain`. */
const fewCharacters = 500;

/** With at most one group, which is not repeated, and at most two repeats, a pattern has little to try again. */
const isPlain = ({ source }: RegExp): boolean => {
  const syntax = source.replaceAll(/\\./g, '');
  return !/\(.*\(|\)[*+{]/.test(syntax) && (syntax.match(/[*+?{]/g) ?? []).length <= 2;
};

/** Tries users' patterns on lines, in a time that is linear in their length. */
export class LinePatterns {
  readonly #patterns: { name: PatternName; pattern: RegExp }[];
  readonly #arePlain: boolean;
  #leftMs = spareMs;

  constructor(private readonly sources: PatternSources) {
    this.#patterns = patternNames.flatMap((name) =>
      sources[name] === undefined ? [] : { name, pattern: compilePattern(sources[name]) },
    );
    this.#arePlain = this.#patterns.every(({ pattern }) => isPlain(pattern));
  }

  /** The matches in the order of the lines, or throws `SlowPattern`. A call may start a thread, so give it many lines. */
  match(lines: readonly string[]): LineMatch[] {
    const characters = lines.reduce((sum, line) => sum + line.length + 1, 0);
    this.#leftMs = Math.min(this.#leftMs, spareMs) + characters * msPerCharacter;
    let [at, name]: [number, PatternName] = [0, 'won'];
    const matchAll = () => {
      const matches: LineMatch[] = [];
      for (at = 0; at < lines.length; at++) {
        for (const one of this.#patterns) {
          name = one.name;
          const found = one.pattern.exec(lines[at]);
          if (found) matches.push({ at, name, who: found.groups?.who, key: found.groups?.key });
        }
      }
      return matches;
    };
    // A running program prints line by line, and on a busy machine each thread would hold up the run.
    if (characters <= fewCharacters && this.#arePlain) return matchAll();
    // On a busy machine the timeout can pass while this process does not run, which is not the pattern's fault.
    do {
      const [before, started] = [process.cpuUsage(), performance.now()];
      const matches = inTime(matchAll, Math.max(this.#leftMs, 0) + spareMs / 4);
      this.#leftMs -= Math.min(process.cpuUsage(before).user / 1000, performance.now() - started);
      if (matches && this.#leftMs > 0) return matches;
    } while (this.#leftMs > 0);
    throw new SlowPattern(Math.min(at, lines.length - 1), name, this.sources[name]!);
  }
}
