import type { History, Operation, Value } from './history/history.ts';
import type { Terms } from './terms.ts';

export type Verdict = 'pass' | 'violation' | 'inconclusive';

/** One line of the story that shows a violation. */
export interface StoryLine {
  /** Nanoseconds, where the history has times. */
  time?: number;
  /** A process or an owner. */
  who: string;
  text: string;
  /** The call index of the operation that this line tells of. */
  operation?: number;
  /** On the line at which the history first has no order. */
  impossible?: true;
}

export interface Violation {
  guarantee: string;
  key: Value;
  /** The kind of anomaly, such as `stale-read`: finer than the guarantee, and the same from run to run. */
  anomaly: string;
  /** When the guarantee broke, in nanoseconds, where the history has times. Nothing later can have been the cause. */
  time?: number;
  /** One clause, such as `two owners held "p0" for 1.6 s`. */
  headline: string;
  /** Plain sentences: what was seen, what could have been seen, and why. */
  explanation: string;
  /** Call indexes of the few operations to look at, ascending. */
  operations: number[];
  story: StoryLine[];
  /** The names of its episode's faults, where the history has episodes. No other fault can have been the cause. */
  faults?: string[];
  /** Of two holders at once. It is `bounded` if it ended by itself, and not because a fault healed or the work ended. */
  overlap?: { ms: number; bounded: boolean };
  /** About the shortest fault that still caused this kind of violation. */
  shortestFaultMs?: number;
  /** How many of its kind the history has, if some of them are not listed. */
  total?: number;
  /** How many episodes showed this anomaly. */
  episodes?: number;
  /** The indexes of the marks that start the faults of its story. By default those are all the faults of its time. */
  faultMarks?: number[];
  /** Advice that fits this very case. It takes the place of what the judge says of the anomaly. */
  advice?: Pick<Advice, 'cause' | 'remedy'>;
  /** Where "must come before" runs in a circle: its edges in order. The last one leads back to the first. */
  cycle?: CycleEdge[];
}

/** The operation `from` must take effect before the operation `to`. Both are call indexes. */
export interface CycleEdge {
  from: number;
  to: number;
  /** Why, as a clause. */
  reason: string;
}

/** Something worth knowing that breaks no guarantee, such as a paused owner that woke and was fenced off. */
export interface Finding {
  kind: string;
  key: Value;
  explanation: string;
  operations: number[];
}

export interface GuaranteeResult {
  name: string;
  /** `untested`: the history never exercised it. `unsupported`: the store lacks a method that it needs. */
  status: 'held' | 'broken' | 'untested' | 'unsupported' | 'inconclusive';
  /** Why it is neither held nor broken. */
  reason?: string;
}

/** The median and the worst of several measurements of one length of time. The worst margin is the shortest. */
export interface MeasuredTiming {
  medianMs: number;
  worstMs: number;
  samples: number;
}

/** What a report says of a timing, and which way a comparison wants it to move. */
export interface TimingMeaning {
  meaning: string;
  better: 'shorter' | 'longer';
}

/** What became of one episode. */
export interface EpisodeResult {
  key: string;
  /** Only those that `learn` or `try` are counted. The others warm clients up, or look into the episode `of`. */
  purpose: 'warm-up' | 'learn' | 'try' | 'repeat' | 'confirm' | 'shorten';
  of?: string;
  victim: string;
  /** Where its first fault began: at the `number`-th request of a phase, or with 0 at the start of the phase. */
  place?: { phase: string; number: number };
  faults: string[];
  /** What sets it apart from the other episodes of these faults at this place, such as `past the lease, rivals leave`. */
  variant: string;
  /** `doubtful`: stalls could explain a violation. `missed`: a fault never landed. `unfinished`: it was cut short. */
  outcome: 'passed' | 'broken' | 'doubtful' | 'missed' | 'unfinished';
  /** The outcome by which it is counted, once its repeats are taken into account. */
  finalOutcome: EpisodeResult['outcome'];
  /** The first words of the request at its place, where the protocol is text. */
  words?: string;
  /** Each kind of violation that it showed, as `guarantee/anomaly`. */
  kinds: string[];
  /** Likewise the kinds that stalls or late lines could explain, unless a repeat has settled them. */
  doubtfulKinds?: string[];
  /** Whether its clients or the store stalled for long enough to explain a violation. */
  stalled: boolean;
}

export interface Episodes {
  planned: number;
  run: number;
  broken: number;
  all: EpisodeResult[];
}

/** What a judge makes of a history. */
export interface JudgeResult {
  /** One for each of the judge's guarantees, in its order. */
  guarantees: GuaranteeResult[];
  violations: Violation[];
  findings: Finding[];
  /** What a reader should know beside the verdict, in sentences. */
  remarks?: string[];
  /** What the judge measured, by name, such as the time from a crash to the next leader. */
  timings?: Record<string, MeasuredTiming>;
  episodes?: Episodes;
  /** The part of the judge's time that went into explanations, which `checkMs` leaves out. */
  explainMs?: number;
  /** With a pass of `linearizable`: for each key, the call indexes of an order that the verifier confirmed. */
  order?: () => Map<Value, number[]>;
  /** The history with its keys in `key`, where the file had them in Jepsen's `[key value]` pairs. */
  understood?: () => History;
}

export interface Judgement extends Omit<JudgeResult, 'explainMs'> {
  verdict: Verdict;
  /** Why the verdict is `inconclusive`. */
  reasons: string[];
  /** All the time between the parsed operations and the verdict, without the explanation. */
  checkMs: number;
}

export interface CheckOptions {
  /** The starting value of every key. */
  initial?: Value;
  /** After this long the verdict is `inconclusive`, unless a violation has been found. By default a minute. */
  timeLimitMs?: number;
  /** Likewise for the memory of the whole process. By default 2048. */
  memoryLimitMb?: number;
  /** Called many times a second during a long search. */
  onProgress?: (progress: Progress) => void;
}

/** How far a search has come. */
export interface Progress {
  /** The key that it is working on. */
  key: Value;
  keys: number;
  decided: number;
}

/** What a report tells someone who meets a violation for the first time. */
export interface Advice {
  /** What the guarantee says. */
  promise: string;
  /** What the violation would mean in production. */
  meaning: string;
  cause: string;
  remedy: string;
}

/** A guarantee's advice. An anomaly takes what it does not say itself from its guarantee. */
export interface GuaranteeAdvice extends Advice {
  anomalies?: Readonly<Record<string, Partial<Omit<Advice, 'promise'>>>>;
}

/** What `--model` names: some guarantees, and how to judge them from a history alone. */
export interface Judge {
  name: string;
  guarantees: readonly string[];
  /** For each guarantee, by its name. */
  advice?: Readonly<Record<string, GuaranteeAdvice>>;
  /** For each timing that it may measure, by its name. */
  timings?: Readonly<Record<string, TimingMeaning>>;
  /** Who held each key and when, for the report to draw. It is asked only of a history with times. */
  terms?(this: void, history: History): Terms;
  /** Whether the length of a call says how fast the store was. By default that of every call does. */
  timesStore?(this: void, operation: Operation): boolean;
  /** Throws `BadHistory` at an operation that it does not know. */
  judge(history: History, options: CheckOptions): JudgeResult | Promise<JudgeResult>;
}
