import type { Outcome } from '../../checker/history/history.ts';
import type { GuaranteeResult, MeasuredTiming, Verdict } from '../../checker/judgement.ts';
import { assessRun } from '../gate/gate.ts';
import type { RunViolation, SavedRun } from '../store/run-record.ts';
import { missedFaultsOf } from './run-text.ts';

/** One run, as `--json` prints it and as the library answers it. */
export interface RunResult {
  backend: string;
  /** Where the servers ran: `simulation`, `namespaces`, `containers` or `external`. */
  host: string;
  workload: string;
  /** The lock library that ran, with its version, such as `redisson@3.52.0`. */
  library?: string;
  seed: number;
  /** What the history shows. */
  verdict: Verdict;
  /** What it means for the build: the verdict, once the accepted violations are set aside. */
  gate: Verdict;
  violations: Omit<RunViolation, 'story' | 'headline'>[];
  guarantees: GuaranteeResult[];
  /** Why the run proved less than it should. */
  reasons: string[];
  /** What to know beside the verdict, such as a fault that did not land. */
  remarks?: string[];
  /** What the judge measured, by name. */
  timings?: Record<string, MeasuredTiming>;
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
    ...(record.library && { library: record.library }),
    seed,
    verdict,
    gate,
    violations: record.violations.map(({ story: _story, headline: _headline, ...violation }) => violation),
    guarantees,
    reasons,
    remarks: [...(record.remarks ?? []), ...missedFaultsOf(record)],
    ...(record.timings && { timings: record.timings }),
    operations,
    nemesis: record.nemesis.used,
    faults,
    dir,
  };
}
