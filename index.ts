// Everything that the package exports.

/** Reading histories. */
export { historyOf } from './checker/history/pairing.ts';
export { parseHistory, readHistory } from './checker/history/read.ts';
export { BadHistory } from './checker/history/history.ts';
export type { Event, FaultMark, History, Operation, Outcome, Value } from './checker/history/history.ts';

/** Judging them. */
export { check } from './checker/check.ts';
export { checkOperations, type TimedOperation } from './checker/timed.ts';
export type {
  StoryLine,
  Advice,
  CheckOptions,
  CycleEdge,
  Finding,
  GuaranteeAdvice,
  GuaranteeResult,
  Judge,
  Judgement,
  JudgeResult,
  MeasuredTiming,
  Progress,
  Verdict,
  Violation,
} from './checker/judgement.ts';
export type { HeldTerm, KeyTerms, Terms } from './checker/terms.ts';

/** The built-in models. */
export {
  casRegister,
  counter,
  fencedMutex,
  kv,
  multiRegister,
  mutex,
  queue,
  reentrantMutex,
  semaphore,
  set,
  stack,
  unorderedQueue,
} from './checker/linearizability/linearizable.ts';
export { ownership } from './checker/guarantees/ownership/judge.ts';

/** Models of your own. */
export { linearizable } from './checker/linearizability/linearizable.ts';
export { illegal, oneOf, type Call, type Model, type OneOf } from './checker/linearizability/model.ts';

/** Running workloads against a store. */
export { run, type RunResults } from './runner/library.ts';
export type { RunOptions } from './runner/spec/request.ts';
export type { ResultViolation, RunResult } from './results/render/result.ts';

/** Writing an adapter. */
export { NotApplied } from './adapters/contract.ts';
export type {
  AdapterClock,
  AdapterContext,
  AdapterFactory,
  Elector,
  ElectorContext,
  ElectorFactory,
  Hold,
  Leases,
  MetaStore,
  Store,
  Token,
} from './adapters/contract.ts';
