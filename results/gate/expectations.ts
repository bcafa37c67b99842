import { writeFile } from 'node:fs/promises';
import { isCollection, isMap, isSeq } from 'yaml';
import { z } from 'zod';
import type { Violation } from '../../checker/judgement.ts';
import type { RunRecord, SavedRun } from '../store/run-record.ts';
import { loadYaml, readYaml } from '../store/yaml-file.ts';

const text = z.string().trim().min(1, 'it is empty');
const oneOrMore = z.union([text.transform((name) => [name]), z.array(text).min(1)], 'give a name or a list of names');

const entries = z.array(
  z.strictObject({ workload: text, fault: oneOrMore, guarantee: text, anomaly: oneOrMore, reason: text }),
);

const schema = z
  .strictObject({ accept: entries.nullable() }, 'the file must be a map with the list "accept"')
  .nullable();

/** A kind of violation that a team knows and accepts. */
export type Expectation = z.infer<typeof entries>[number];

/** The names that a file may use. */
export interface Vocabulary {
  workloads: readonly { name: string; judge: { guarantees: readonly string[] } }[];
  faults: readonly { name: string }[];
}

export async function readExpectations(file: string, { workloads, faults }: Vocabulary): Promise<Expectation[]> {
  const { content, objection } = await readYaml(file, schema, '--write-expect drafts such a file');
  const expectations = content?.accept ?? [];
  for (const [position, expectation] of expectations.entries()) {
    const choices = {
      workload: workloads.map(({ name }) => name),
      fault: ['none', ...faults.map(({ name }) => name)],
      guarantee: workloads.find(({ name }) => name === expectation.workload)?.judge.guarantees ?? [],
    };
    for (const field of ['workload', 'fault', 'guarantee'] as const) {
      const wrong = [expectation[field]].flat().find((name) => !choices[field].includes(name));
      if (wrong === undefined) continue;
      const problem = `there is no ${field} "${wrong}"; the choices are ${choices[field].join(', ')}`;
      throw objection(['accept', position, field], problem);
    }
  }
  return expectations;
}

/** The faults to which a run's violations may be put down. */
function suspects({ landed, nemesis }: RunRecord): string[] {
  const struck = nemesis.used.filter((fault) => landed[fault]);
  return struck.length > 0 ? struck : ['none'];
}

const concerns = ({ workload, fault }: Expectation, record: RunRecord): boolean =>
  workload === record.workload && suspects(record).some((suspect) => fault.includes(suspect));

const describes = ({ guarantee, anomaly }: Expectation, violation: Violation): boolean =>
  guarantee === violation.guarantee && anomaly.includes(violation.anomaly);

/** Marks the violations that are expected, and only those. The verdict stays what the history says. */
export function accept(record: RunRecord, expectations: readonly Expectation[]): RunRecord {
  const relevant = expectations.filter((expectation) => concerns(expectation, record));
  const violations = record.violations.map((violation) => ({
    ...violation,
    accepted: relevant.find((expectation) => describes(expectation, violation))?.reason,
  }));
  return { ...record, violations };
}

/** Spells the expectations whose workload ran under their fault and did not show them. */
export function unseenAmong(runs: readonly SavedRun[], expectations: readonly Expectation[]): string[] {
  return expectations.flatMap((expectation) => {
    const tried = runs.map(({ record }) => record).filter((record) => concerns(expectation, record));
    const seen = tried.some(({ violations }) => violations.some((violation) => describes(expectation, violation)));
    const { workload, fault, guarantee, anomaly } = expectation;
    return tried.length === 0 || seen
      ? []
      : `${workload} under ${fault.join(', ')}: ${guarantee} (${anomaly.join(', ')})`;
  });
}

/** Adds an entry for each kind of new violation to the file, whose own entries and comments stay. Answers how many. */
export async function draftExpectations(file: string, runs: readonly SavedRun[]): Promise<number> {
  const drafts = new Map<string, object>();
  for (const { record } of runs) {
    for (const { guarantee, anomaly, accepted, headline } of record.violations) {
      const faults = suspects(record);
      const kind = { workload: record.workload, fault: faults.length > 1 ? faults : faults[0], guarantee, anomaly };
      const reason = `Not reviewed yet, so say here why you can live with it. It was seen as: ${headline}.`;
      if (accepted === undefined) drafts.set(JSON.stringify(kind), { ...kind, reason });
    }
  }
  await writeFile(file, '', { flag: 'a' });
  const { document } = await loadYaml(file);
  if (!isMap(document.contents)) document.contents = document.createNode({});
  if (!isSeq(document.get('accept'))) document.set('accept', document.createNode([]));
  for (const node of [document.contents, document.get('accept')]) if (isCollection(node)) node.flow = false;
  for (const draft of drafts.values()) document.addIn(['accept'], document.createNode(draft));
  await writeFile(file, document.toString());
  return drafts.size;
}
