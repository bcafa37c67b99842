import { BadHistory, type History, type Operation } from '../history/history.ts';
import { hasKeys, keyGroupsOf, operationsOfEachShape, tableOf } from '../history/table-history.ts';
import { shown } from '../history/values.ts';
import type { CheckOptions, Judge, JudgeResult } from '../judgement.ts';
import { advice } from './advice.ts';
import { unlessCutShort } from './explain/explain.ts';
import type { AnyModel } from './model.ts';
import { respelled, type BuiltIn } from './models/built-in.ts';
import { pairingOf, unpaired } from './models/pairs.ts';
import { PartsSearch, type Part } from './parts.ts';
import type { Refutation } from './procedure.ts';
import { Budget } from './search/budget.ts';

type Change = (operation: Operation) => Operation;

/** One check of a history against a built-in model. */
class BuiltInCheck {
  private readonly started = performance.now();
  private readonly remarks = new Set<string>();
  private isWeak = true;

  constructor(
    private readonly builtIn: BuiltIn,
    private readonly options: CheckOptions,
  ) {}

  async judge(history: History): Promise<JudgeResult> {
    if (hasKeys(history)) return this.judgeKeys(history);
    const respell = (operation: Operation) => respelled(operation, this.builtIn);
    const pairing = pairingOf(operationsOfEachShape(history).map(respell), this.builtIn);
    if (pairing === 'plain') return this.judgeKeys(history);

    const operations = history.operations.map(respell);
    const keyed = { ...history, operations: operations.map(unpaired) };
    const result = { ...(await this.judgeKeys(keyed)), understood: () => keyed };
    if (pairing === 'keyed') return result;
    const plain = await this.judgeKeys(history);
    const statuses = [plain, result].map(({ guarantees }) => guarantees[0].status);
    if (statuses[0] === statuses[1] || statuses[0] === 'inconclusive') return plain;
    if (statuses[1] === 'inconclusive') return result;
    throw new BadHistory(
      "every value is a list of two, and the verdict depends on whether these are Jepsen's [key value] pairs; " +
        'give each event a "key" field',
      operations[0].line,
    );
  }

  private async judgeKeys(history: History): Promise<JudgeResult> {
    const { builtIn, options } = this;
    const model = builtIn.model(options.initial);
    const table = tableOf(history);
    const quickSearch = table && builtIn.quickSearch?.(options.initial, table);
    const parts = keyGroupsOf(history).map((group): Part => ({
      key: group.key,
      size: group.size,
      model,
      load: () => this.load(group.operations(), model),
      quickSearch: quickSearch && ((budget) => quickSearch(group.rows, budget)),
    }));
    const search = new PartsSearch(parts, options, this.started);
    let result;
    try {
      result = await search.result(history.marks);
    } catch (error) {
      // Keys are read one after another, but the message should name the first bad line of the file.
      if (error instanceof BadHistory) for (const operation of history.operations) this.understand(operation);
      throw error;
    }
    if (result.violations.length > 0) {
      const before = performance.now();
      await this.tryOtherReadings(search.broken, result);
      result.explainMs! += performance.now() - before;
    }
    if (builtIn.weakPass && this.isWeak && result.guarantees[0].status === 'held')
      this.remarks.add(builtIn.weakPass.remark);
    return this.remarks.size === 0 ? result : { ...result, remarks: [...(result.remarks ?? []), ...this.remarks] };
  }

  private understand(given: Operation): Operation {
    const operation = respelled(given, this.builtIn);
    this.builtIn.validate(operation);
    return this.builtIn.isRefusal?.(operation) ? { ...operation, outcome: 'fail' } : operation;
  }

  private load(given: Operation[], model: AnyModel): ReturnType<Part['load']> {
    const { builtIn } = this;
    for (let at = 0; at < given.length; at++) given[at] = this.understand(given[at]);
    const operations = builtIn.expand?.(given, this.options.initial) ?? given;
    const remark = builtIn.remark?.(operations);
    if (remark !== undefined) this.remarks.add(remark);
    this.isWeak &&= !builtIn.weakPass?.unless(operations);
    return { operations, procedure: builtIn.procedure(this.options.initial, operations, model) };
  }

  /** A violation may come of how the history was read. That is either an error in the file, or worth a remark. */
  private async tryOtherReadings(broken: ReadonlyMap<Part, Refutation>, { findings }: JudgeResult): Promise<void> {
    const { returnedInput, withoutNilReads } = this.builtIn;
    const brokenKeys = new Set([...broken.keys()].map(({ key }) => key));
    if (findings.some(({ key }) => !brokenKeys.has(key))) return;

    const byReturn = (operation: Operation) => {
      const input = operation.outcome === 'ok' ? returnedInput?.(operation) : undefined;
      return input === undefined ? operation : { ...operation, input };
    };
    const ambiguous = returnedInput && (await this.firstChangeIfPassing(broken, byReturn));
    if (ambiguous !== undefined) {
      const { f, input, output, line } = ambiguous;
      throw new BadHistory(
        `this ${f} is called with ${shown(input)} but returns ${shown(output)}. The history is not linearizable by ` +
          "the calls' values, but it is by the returns'; give each call the value that it writes",
        line,
      );
    }
    if (withoutNilReads && (await this.passWithoutNilReads(broken, withoutNilReads))) {
      this.remarks.add(
        'Knossos would pass this history, because it takes a read of nil for a read of any value. ' +
          'Here a read of nil says that the key was absent; record a read whose answer is unknown as info.',
      );
    }
  }

  private async passWithoutNilReads(broken: ReadonlyMap<Part, Refutation>, change: Change): Promise<boolean> {
    const budget = new Budget(this.sideJobLimitMs(), this.options.memoryLimitMb, undefined, this.started);
    const undecided = new Map(broken);
    for (const [part, refutation] of broken) {
      const passes = unlessCutShort(
        () => !refutation.survives?.(change, budget) && refutation.passesWithoutNilReads?.(budget),
      );
      if (passes === false) return false;
      if (passes) undecided.delete(part);
    }
    return undecided.size === 0 || (await this.firstChangeIfPassing(undecided, change)) !== undefined;
  }

  /** Trying another reading gets five seconds. */
  private sideJobLimitMs(): number {
    return Math.min(this.options.timeLimitMs ?? Infinity, performance.now() - this.started + 5000);
  }

  /** The first operation that `change` changes, if the parts all pass once it has been applied to them. */
  private async firstChangeIfPassing(broken: ReadonlyMap<Part, Refutation>, change: Change) {
    const options = { ...this.options, timeLimitMs: this.sideJobLimitMs() };
    const budget = new Budget(options.timeLimitMs, options.memoryLimitMb, undefined, this.started);
    if (unlessCutShort(() => [...broken.values()].some((one) => one.survives?.(change, budget))) !== false)
      return undefined;
    let first: Operation | undefined;
    const changedParts: Part[] = [];
    for (const part of broken.keys()) {
      const { operations } = part.load();
      const changed = operations.map(change);
      const differing = operations.find((operation, at) => operation !== changed[at]);
      if (differing === undefined) return undefined;
      if (first === undefined || differing.call < first.call) first = differing;
      const procedure = this.builtIn.procedure(this.options.initial, changed, part.model);
      changedParts.push({ ...part, quickSearch: undefined, load: () => ({ operations: changed, procedure }) });
    }
    return (await new PartsSearch(changedParts, options, this.started).passes()) ? first : undefined;
  }
}

export function builtInJudge(builtIn: BuiltIn): Judge {
  return {
    name: builtIn.name,
    guarantees: ['linearizable'],
    advice,
    judge: (history, options) => new BuiltInCheck(builtIn, options).judge(history),
  };
}
