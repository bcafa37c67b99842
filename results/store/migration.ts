// Brings what a folder of format 1 holds to today's shapes. No other file knows that there was another format.
import type { History } from '../../checker/history/history.ts';
import type { Judgement, Violation } from '../../checker/judgement.ts';
import { addSecretsIn, maskQuoted } from '../../secrets/mask.ts';
import { mapTexts, withoutSecrets } from '../../secrets/placeholders.ts';
import { withFaultsBefore } from '../gate/causes.ts';
import { accept } from '../gate/expectations.ts';
import { migrateSpec } from './migration/spec.ts';
import { runFormat, type RunRecord, type RunSetup, type SuiteRecord } from './run-record.ts';

export const oldFormat = 1;

/** `run.json`, which has no verdict if the run was killed. */
export type OldRun = Omit<RunSetup, 'format'> & Partial<Omit<RunRecord, 'format'>>;

/** The first release did not record which faults act on servers. It had these. */
const serverFaults = ['partition', 'pause', 'kill'];

/** The gate's own sentences. Any other reason that is not about a guarantee was an error of the run. */
const gateSentence =
  /^(no guarantee was tested|no fault landed$|the fault \S+ never landed$|the run was interrupted after|\S+ is required, but)/;

function errorsOf({ reasons = [], guarantees = [], findings = [] }: OldRun): string[] {
  const ofJudge = new Set([
    ...guarantees.flatMap(({ name, reason }) => [reason, `${name}: ${reason}`]),
    ...findings.map(({ explanation }) => explanation),
  ]);
  return reasons.filter((reason) => !ofJudge.has(reason) && !gateSentence.test(reason));
}

/** Format 1 saved secrets as they were typed, and as an adapter repeated them. */
function withoutOldSecrets({ spec, settings, command, ...rest }: OldRun): OldRun {
  addSecretsIn({ settings, spec, command });
  const sentences = ['reasons', 'reason', 'explanation', 'headline', 'text'];
  return {
    ...mapTexts(rest, (text, name) => (sentences.includes(name) ? maskQuoted(text) : text)),
    ...withoutSecrets({ settings, spec, command }, process.env).data,
  };
}

export function migrateRun(saved: OldRun): RunSetup | RunRecord {
  const old = withoutOldSecrets(saved);
  const onServers = old.nemesis.used.filter((fault) => serverFaults.includes(fault));
  const adapter = old.command.find((_, at) => old.command[at - 1]?.startsWith('--adapter'));
  const setup = {
    ...old,
    format: runFormat,
    adapter,
    nemesis: { onServers, ...old.nemesis },
    spec: migrateSpec(old),
  } as const;
  const ordered = old.verdict === 'pass' && old.guarantees!.some(({ name }) => name === 'linearizable');
  return old.verdict ? { ...setup, errors: errorsOf(old), ordered: ordered || undefined } : setup;
}

/**
 * Format 1 did not say when a violation happened, and listed a few of each kind whatever faults had begun. So the same
 * kinds are looked for again, and what the run accepted is applied to them anew.
 */
export async function migrateViolations(
  record: RunRecord,
  history: History,
  judge: () => Promise<Judgement>,
): Promise<RunRecord> {
  if (record.violations.every((violation) => Object.hasOwn(violation, 'faultsBefore'))) return record;
  const kindOf = ({ guarantee, anomaly }: Violation): string => `${guarantee} ${anomaly}`;
  const found = record.incomplete === undefined ? (await judge()).violations : [];
  const violations = [...new Set(record.violations.map(kindOf))].flatMap((kind) => {
    const [again, saved] = [found, record.violations].map((all) => all.filter((one) => kindOf(one) === kind));
    return again.length > 0 ? again : saved.map((one) => ({ ...one, time: one.story.at(-1)?.time }));
  });
  // The first release saved only the reason for which it accepted a violation.
  const fault = Object.values(record.landed).some(Boolean)
    ? record.nemesis.used.flatMap((name) => name.split('+'))
    : ['none'];
  const entries = record.violations.flatMap(({ guarantee, anomaly, accepted: reason }) =>
    reason === undefined ? [] : { workload: record.workload, fault, guarantee, anomaly: [anomaly], reason },
  );
  const migrated = { ...record, violations: withFaultsBefore(violations, record, history.marks) };
  return accept(migrated, record.expectations ?? entries);
}

/** A suite's first seed follows from any run, whose folder ends in the number of its seed if there were several. */
export async function migrateSuite(
  old: SuiteRecord,
  readRun: (name: string) => Promise<RunSetup>,
): Promise<SuiteRecord> {
  const runs = await Promise.all(old.runs.slice(0, 1).map((name) => readRun(name).catch(() => undefined)));
  const seed = runs[0] && (runs[0].seed - (Number(/-(\d+)$/.exec(old.runs[0])?.[1] ?? 1) - 1)) >>> 0;
  // Seeds were drawn from a million, so a person chose a small one.
  const request = JSON.stringify(withoutSecrets(JSON.parse(old.request), process.env).data);
  return { ...old, format: runFormat, request, seed, seedGiven: seed !== undefined && seed < 1000 };
}
