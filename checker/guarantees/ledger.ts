import { type Onset, onsetsOf, periodOf } from '../history/fault-onsets.ts';
import type { FaultMark, Value } from '../history/history.ts';
import type { Finding, GuaranteeResult, JudgeResult, Violation } from '../judgement.ts';
import { slot } from '../slot.ts';
import { canonical } from '../history/values.ts';

/** The wording of a violation. Its `operations` are those of the story. */
export type ViolationText = Omit<Violation, 'guarantee' | 'key' | 'anomaly' | 'time' | 'operations'>;

const listedPerKey = 3;
const listedInAll = 12;

/**
 * The first few cases of one kind. One bad minute makes thousands, and the fourth teaches nothing new. But each variety
 * has a case listed, such as each period between the onsets of faults, since a team may accept some and not others.
 */
class Sample<Case extends { explanation: string }> {
  readonly #cases: Case[] = [];
  readonly #perKey = new Map<string, number>();
  readonly #varieties = new Set<string>();
  #unlisted = 0;

  add(key: Value, variety: string, describe: () => Case): void {
    const name = canonical(key);
    const listed = this.#perKey.get(name) ?? 0;
    if (this.#varieties.has(variety) && (listed >= listedPerKey || this.#cases.length >= listedInAll)) {
      this.#unlisted++;
      return;
    }
    this.#varieties.add(variety);
    this.#perKey.set(name, listed + 1);
    this.#cases.push(describe());
  }

  /** How many there are, if some are not listed. */
  total(): { total?: number } {
    return this.#unlisted === 0 ? {} : { total: this.#cases.length + this.#unlisted };
  }

  cases(): Case[] {
    if (this.#unlisted === 0) return this.#cases;
    const last = this.#cases.at(-1)!;
    const more = `The history has ${this.#unlisted} more of this kind.`;
    return this.#cases.with(-1, { ...last, explanation: `${last.explanation} ${more}` });
  }
}

/** Collects what a judge finds. A guarantee is untested until the history is shown to exercise or break it. */
export class Ledger<Guarantee extends string> {
  readonly #results = new Map<string, GuaranteeResult>();
  readonly #unproven = new Set<string>();
  readonly #violations = new Map<string, Sample<Violation>>();
  readonly #findings = new Map<string, Sample<Finding>>();
  readonly #onsets: readonly Onset[];

  /** Takes the guarantees in their order, each with what to say if nothing exercises it. */
  constructor(untested: Record<Guarantee, string>, marks: readonly FaultMark[] = []) {
    this.#onsets = onsetsOf(marks);
    for (const [name, reason] of Object.entries<string>(untested)) {
      this.#results.set(name, { name, status: 'untested', reason });
    }
  }

  /** The history gave the store a chance to break this guarantee. */
  exercised(name: Guarantee): void {
    if (this.#results.get(name)!.status === 'untested' && !this.#unproven.has(name))
      this.#results.set(name, { name, status: 'held' });
  }

  isBroken(name: Guarantee): boolean {
    return this.#results.get(name)!.status === 'broken';
  }

  /** Says why a guarantee cannot be called held, however else it was exercised. */
  unproven(name: Guarantee, status: 'untested' | 'unsupported' | 'inconclusive', reason: string): void {
    const graver = ['broken', 'inconclusive'].includes(this.#results.get(name)!.status);
    if (!graver) this.#results.set(name, { name, status, reason });
    this.#unproven.add(name);
  }

  /**
   * `time` is when the guarantee broke. `describe` is called only for the first few cases, so it may be slow. The first
   * of each `variety` is always among them.
   */
  broken(
    guarantee: Guarantee,
    anomaly: string,
    key: Value,
    time: number | undefined,
    describe: () => ViolationText,
    variety = '',
  ): void {
    this.#results.set(guarantee, { name: guarantee, status: 'broken' });
    const sample = slot(this.#violations, `${guarantee} ${anomaly}`, () => new Sample<Violation>());
    sample.add(key, `${periodOf(this.#onsets, time)} ${variety}`, () => {
      const text = describe();
      const operations = new Set(text.story.flatMap(({ operation }) => operation ?? []));
      return { guarantee, key, anomaly, time, ...text, operations: [...operations].sort((a, b) => a - b) };
    });
  }

  found(kind: string, key: Value, describe: () => Pick<Finding, 'explanation' | 'operations'>): void {
    slot(this.#findings, kind, () => new Sample<Finding>()).add(key, '', () => ({ kind, key, ...describe() }));
  }

  result(): JudgeResult {
    const violations = [...this.#violations.values()].flatMap((sample) =>
      sample.cases().map((one) => ({ ...one, ...sample.total() })),
    );
    return {
      guarantees: [...this.#results.values()],
      violations: [...this.#results.keys()].flatMap((name) => violations.filter(({ guarantee }) => guarantee === name)),
      findings: [...this.#findings.values()].flatMap((sample) => sample.cases()),
    };
  }
}
