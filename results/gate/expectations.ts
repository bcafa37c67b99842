import { z } from 'zod';
import type { Expectation, RunRecord, RunViolation, SavedRun } from '../store/run-record.ts';
import { readYaml } from '../store/yaml-file.ts';
import { didLand, singleFaultsOf } from './gate.ts';

const text = z.string('give a text').trim().min(1, 'it is empty');
const oneOrMore = z.union([text.transform((name) => [name]), z.array(text).min(1)], 'give a name or a list of names');

const noLength = 'give a length of time, such as 2s or 500ms';
const milliseconds = z
  .string(noLength)
  .regex(/^\d+(\.\d+)? ?m?s$/, noLength)
  .transform((length) => parseFloat(length) * (length.endsWith('ms') ? 1 : 1000));

const entries = z.array(
  z
    .strictObject({
      workload: text,
      fault: oneOrMore,
      guarantee: text,
      anomaly: oneOrMore.optional(),
      'max-overlap': milliseconds.optional(),
      reason: text,
    })
    .transform(({ 'max-overlap': maxOverlapMs, ...entry }): Expectation =>
      maxOverlapMs === undefined ? entry : { ...entry, maxOverlapMs },
    ),
);

const schema = z
  .strictObject({ accept: entries.nullable() }, 'the file must be a map with the list "accept"')
  .nullable();

/** The names that a file may use. */
export interface KnownNames {
  workloads: readonly { name: string; judge: { guarantees: readonly string[] } }[];
  faults: readonly { name: string }[];
}

export async function readExpectations(file: string, { workloads, faults }: KnownNames): Promise<Expectation[]> {
  const { content, errorAt } = await readYaml(file, schema, { hint: '--write-expect drafts such a file' });
  const expectations = content?.accept ?? [];
  for (const [position, expectation] of expectations.entries()) {
    const choices = {
      workload: workloads.map(({ name }) => name),
      fault: ['none', ...faults.map(({ name }) => name)],
      guarantee: workloads.find(({ name }) => name === expectation.workload)?.judge.guarantees ?? [],
    };
    for (const field of ['workload', 'fault', 'guarantee'] as const) {
      const names = field === 'fault' ? expectation.fault.flatMap(singleFaultsOf) : [expectation[field]];
      const wrong = names.find((name) => !choices[field].includes(name));
      if (wrong === undefined) continue;
      const problem = `there is no ${field} "${wrong}"; the choices are ${choices[field].join(', ')}`;
      throw errorAt(['accept', position, field], problem);
    }
  }
  return expectations;
}

/** An entry says `none` for a time at which no fault had begun. */
export const orNone = (faults: readonly string[]): readonly string[] => (faults.length > 0 ? faults : ['none']);

/** An entry for `a` applies under `a+b` too. One for `a+b` applies only where the two overlapped. */
const isUnder = ({ fault }: Expectation, faults: readonly string[]): boolean =>
  fault.some((named) =>
    orNone(faults).some((begun) => singleFaultsOf(named).every((single) => singleFaultsOf(begun).includes(single))),
  );

const landedIn = (record: RunRecord): string[] =>
  record.nemesis.used.flatMap((fault) => [fault, ...singleFaultsOf(fault)]).filter((fault) => didLand(record, fault));

const describes = (entry: Expectation, { workload }: RunRecord, { guarantee, anomaly }: RunViolation): boolean =>
  entry.workload === workload && entry.guarantee === guarantee && (entry.anomaly?.includes(anomaly) ?? true);

/** The faults of an episode count as having overlapped. */
const covers = (entry: Expectation, record: RunRecord, violation: RunViolation): boolean =>
  describes(entry, record, violation) &&
  isUnder(entry, violation.faults?.length ? [violation.faults.join('+')] : violation.faultsBefore);

/** A violation with no measured overlap cannot be shown to keep a limit. */
const isShortEnough = ({ maxOverlapMs }: Expectation, { overlap }: RunViolation): boolean =>
  maxOverlapMs === undefined || (!!overlap?.bounded && overlap.ms <= maxOverlapMs);

/** Marks the violations that are expected, and only those. The verdict stays what the history says. */
export function accept(record: RunRecord, expectations: readonly Expectation[]): RunRecord {
  const violations = record.violations.map((violation) => {
    const covering = expectations.filter((entry) => covers(entry, record, violation));
    const accepted = covering.find((entry) => isShortEnough(entry, violation))?.reason;
    const isTooLong = accepted === undefined && covering.length > 0;
    const acceptedOnlyUpToMs = isTooLong ? Math.max(...covering.map(({ maxOverlapMs }) => maxOverlapMs!)) : undefined;
    const near = expectations.filter(
      (entry) => describes(entry, record, violation) && (isUnder(entry, []) || isUnder(entry, landedIn(record))),
    );
    const isNear = covering.length === 0 && near.length > 0;
    const acceptedOnlyUnder = isNear ? [...new Set(near.flatMap(({ fault }) => fault))] : undefined;
    return { ...violation, accepted, acceptedOnlyUnder, acceptedOnlyUpToMs };
  });
  return { ...record, violations };
}

/** Describes each entry whose workload ran under its fault without showing the violation. */
export function unseenAmong(runs: readonly SavedRun[], expectations: readonly Expectation[]): string[] {
  return expectations.flatMap((entry) => {
    const { workload, fault, guarantee, anomaly } = entry;
    const tried = runs.some(({ record }) => record.workload === workload && isUnder(entry, landedIn(record)));
    const seen = runs.some(({ record }) => record.violations.some((violation) => covers(entry, record, violation)));
    return tried && !seen
      ? `${workload} under ${fault.join(', ')}: ${guarantee} (${anomaly?.join(', ') ?? 'any anomaly'})`
      : [];
  });
}
