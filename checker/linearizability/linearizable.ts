import type { Operation, Value } from '../history/history.ts';
import { Numbering } from '../history/values.ts';
import type { Judge } from '../judgement.ts';
import { advice } from './advice.ts';
import { builtInJudge } from './built-in-judge.ts';
import * as collections from './collections/models.ts';
import * as counters from './counting/counter.ts';
import { generalExplainer } from './explain/general.ts';
import * as fencedMutexes from './locks/fenced-mutex.ts';
import * as mutexes from './locks/mutex.ts';
import * as reentrantMutexes from './locks/reentrant-mutex.ts';
import * as semaphores from './locks/semaphore.ts';
import type { Model } from './model.ts';
import * as casRegisters from './models/cas-register.ts';
import * as kvs from './models/kv.ts';
import * as multiRegisters from './models/multi-register.ts';
import { guarded } from './models/own.ts';
import { PartsSearch, type Part } from './parts.ts';
import { explainedSearch } from './procedure.ts';
import { callOrderSearch } from './search/call-order.ts';
import { generalSearch } from './search/general.ts';
import * as sets from './set/model.ts';

/** Each key holds a value, with the operations `read`, `write` and `cas`. `null` is an absent key. */
export const casRegister: Judge = builtInJudge(casRegisters.casRegister);
/** Each key holds a string, with the operations `get`, `put` and `append`. */
export const kv: Judge = builtInJudge(kvs.kv);
/** Each key is a lock, with the operations `acquire` and `release`. */
export const mutex: Judge = builtInJudge(mutexes.mutex);
/** Registers that the operation `txn` reads and writes at one instant. */
export const multiRegister: Judge = builtInJudge(multiRegisters.multiRegister);
/**
 * Each key is a first-in, first-out queue, with `enqueue`, `dequeue` and `drain`. A dequeue of `null` found it empty.
 */
export const queue: Judge = builtInJudge(collections.queue);
/** Like `queue`, but a dequeue may take any of the values. */
export const unorderedQueue: Judge = builtInJudge(collections.unorderedQueue);
/** Each key is a stack, with `push` and `pop`. A pop of `null` found it empty. */
export const stack: Judge = builtInJudge(collections.stack);
/** Each key is a set, with `add`, `remove`, `contains` and a `read` of all its elements. */
export const set: Judge = builtInJudge(sets.set);
/** Each key is an integer, with `add` and `read`. */
export const counter: Judge = builtInJudge(counters.counter);
/** Each key has as many permits as the option `initial` says, with `acquire` and `release`. */
export const semaphore: Judge = builtInJudge(semaphores.semaphore);
/** Each key is a lock that its holder may acquire again, and must release as often. */
export const reentrantMutex: Judge = builtInJudge(reentrantMutexes.reentrantMutex);
/** Each key is a lock without a lease, whose every `acquire` answers a higher token. */
export const fencedMutex: Judge = builtInJudge(fencedMutexes.fencedMutex);

/** The judges of the built-in models. The default comes first. */
export const modelJudges: readonly Judge[] = [
  casRegister,
  kv,
  mutex,
  multiRegister,
  queue,
  unorderedQueue,
  stack,
  set,
  counter,
  semaphore,
  reentrantMutex,
  fencedMutex,
];

/** The judge of whether a history is linearizable under a model of your own. */
export function linearizable<State, Input = Value, Output = Value>(
  given: Model<State, Input, Output>,
  name = 'own',
): Judge {
  guarded(given, undefined);
  return {
    name,
    guarantees: ['linearizable'],
    advice,
    judge(history, options) {
      const started = performance.now();
      const model = guarded(given, options.initial);
      const search = generalSearch(model);
      const procedure = explainedSearch(search, () => generalExplainer(model, search, 'the object'));
      const quickSearch = callOrderSearch(model);
      const keys = new Numbering();
      // An answer that did not come is no answer, whatever the event carried in its place.
      const all = history.operations.map((one) => (one.outcome === 'info' ? { ...one, output: null } : one));
      const groups: Operation[][] = model.partition || all.length === 0 ? [] : [all];
      if (model.partition) for (const one of all) (groups[keys.of(model.partition(one) ?? null)] ??= []).push(one);
      const parts = groups.map((operations, nth): Part => ({
        key: keys.values[nth] ?? null,
        size: operations.length,
        quickSearch: (budget) => quickSearch(operations, budget),
        model,
        load: () => ({ operations, procedure }),
      }));
      return new PartsSearch(parts, options, started).result(history.marks);
    },
  };
}
