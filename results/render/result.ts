import type { Outcome } from '../../checker/history/history.ts';
import type { Episodes, GuaranteeResult, MeasuredTiming, Verdict, Violation } from '../../checker/judgement.ts';
import { assessRun } from '../gate/gate.ts';
import { sentencesOf } from '../gate/reasons.ts';
import type { SavedRun } from '../store/run-record.ts';
import { remarksOf } from './run-text.ts';

/** A violation in a run's result. Its story is in the run's folder. */
export interface ResultViolation extends Omit<Violation, 'story' | 'headline' | 'faultMarks'> {
  /** The reason for which `expect` accepts it. A violation without one is new. */
  accepted?: string;
  /** The faults that can have caused it: those that landed and had begun before it. */
  faultsBefore: string[];
  /** The path of a scenario that repeats its episode alone. */
  scenario?: string;
}

type EpisodeCounts = Omit<Episodes, 'all'>;

export const episodeCounts = ({ planned, run, broken }: Episodes): EpisodeCounts => ({ planned, run, broken });

/** One run, as `--json` prints it and as the library returns it. */
export interface RunResult {
  backend: string;
  /** Where the servers ran: `simulation`, `namespaces`, `containers` or `external`. */
  host: string;
  workload: string;
  /** The user's adapter, by its path, its command or the name of its function. */
  adapter?: string;
  /** The lock library that ran, with its version, such as `redisson@3.52.0`. */
  library?: string;
  seed: number;
  /** What the history shows. */
  verdict: Verdict;
  /** What it means for the build: the verdict, once the accepted violations are set aside. */
  gate: Verdict;
  violations: ResultViolation[];
  guarantees: GuaranteeResult[];
  /** Why the run proved less than it should. */
  reasons: string[];
  /** What to know beside the verdict, such as a fault that did not land. */
  remarks?: string[];
  /** What the judge measured, by name. */
  timings?: Record<string, MeasuredTiming>;
  /** For a run of episodes, how many were planned, how many ran, and how many of those broke a guarantee. */
  episodes?: EpisodeCounts;
  operations: Record<Outcome, number>;
  /** The faults that were scheduled. */
  nemesis: string[];
  /** How many faults landed. */
  faults: number;
  /** The run's folder. */
  dir: string;
}

export function resultOf({ record, dir }: SavedRun): RunResult {
  const { backend, workload, seed, operations, faults } = record;
  const { verdict, gate, reasons, guarantees } = assessRun(record);
  return {
    backend,
    host: record.host,
    workload,
    ...(record.adapter && { adapter: record.adapter }),
    ...(record.library && { library: record.library }),
    seed,
    verdict,
    gate,
    violations: record.violations.map(
      ({
        story: _story,
        headline: _headline,
        faultMarks: _marks,
        command: _command,
        acceptedOnlyUnder: _under,
        acceptedOnlyUpToMs: _upTo,
        ...violation
      }) => violation,
    ),
    guarantees,
    reasons: sentencesOf(reasons),
    remarks: remarksOf(record),
    ...(record.timings && { timings: record.timings }),
    ...(record.episodes && { episodes: episodeCounts(record.episodes) }),
    operations,
    nemesis: record.nemesis.used,
    faults,
    dir,
  };
}
