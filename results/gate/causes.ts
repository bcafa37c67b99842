import { onsetsOf, periodOf } from '../../checker/history/fault-onsets.ts';
import type { FaultMark } from '../../checker/history/history.ts';
import type { Violation } from '../../checker/judgement.ts';
import type { RunSetup, RunViolation } from '../store/run-record.ts';
import { singleFaultsOf } from './gate.ts';

/**
 * Names the faults that can have caused each violation. A fault causes nothing before it begins, but what it does may be
 * noticed long after it has healed. Of a scheduled `a+b`, they are `a` and `b` until the two have overlapped. Of an
 * episode they are its own.
 */
export function withFaultsBefore(
  violations: readonly Violation[],
  { nemesis }: Pick<RunSetup, 'nemesis'>,
  marks: readonly FaultMark[],
): RunViolation[] {
  const onsets = onsetsOf(marks);
  return violations.map((violation) => {
    if (violation.faults) return { ...violation, faultsBefore: violation.faults };
    const earlier = onsets.slice(0, periodOf(onsets, violation.time));
    const hadBegun = (fault: string): boolean =>
      earlier.some(({ faults }) => singleFaultsOf(fault).every((single) => faults.includes(single)));
    const begun = nemesis.used.flatMap((fault) => (hadBegun(fault) ? fault : singleFaultsOf(fault).filter(hadBegun)));
    return { ...violation, faultsBefore: [...new Set(begun)] };
  });
}
