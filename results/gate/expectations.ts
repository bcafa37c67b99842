import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import { Document, isCollection, isMap, isSeq } from 'yaml';
import { z } from 'zod';
import type { Violation } from '../../checker/judgement.ts';
import { replaceFile } from '../store/replace-file.ts';
import type { Expectation, RunRecord, SavedRun } from '../store/run-record.ts';
import { loadYaml, readYaml } from '../store/yaml-file.ts';
import { didLand, singleFaultsOf } from './gate.ts';

const text = z.string('give a text').trim().min(1, 'it is empty');
const oneOrMore = z.union([text.transform((name) => [name]), z.array(text).min(1)], 'give a name or a list of names');

const entries = z.array(
  z.strictObject({ workload: text, fault: oneOrMore, guarantee: text, anomaly: oneOrMore.optional(), reason: text }),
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

/** The faults to which a run's violations may be put down. Of `a+b`, that is `a` alone if `b` did not land. */
function suspects(record: RunRecord): string[] {
  const landed = record.nemesis.used.flatMap((fault) =>
    didLand(record, fault) ? fault : singleFaultsOf(fault).filter((single) => didLand(record, single)),
  );
  return landed.length > 0 ? [...new Set(landed)] : ['none'];
}

/** An entry for `a` applies under `a+b` too. One for `a+b` applies only where the two overlapped. */
const isPartOf = (named: string, suspect: string): boolean =>
  singleFaultsOf(named).every((single) => singleFaultsOf(suspect).includes(single));

const concerns = ({ workload, fault }: Expectation, record: RunRecord): boolean =>
  workload === record.workload && suspects(record).some((suspect) => fault.some((named) => isPartOf(named, suspect)));

const describes = ({ guarantee, anomaly }: Expectation, violation: Violation): boolean =>
  guarantee === violation.guarantee && (anomaly?.includes(violation.anomaly) ?? true);

/** Marks the violations that are expected, and only those. The verdict stays what the history says. */
export function accept(record: RunRecord, expectations: readonly Expectation[]): RunRecord {
  const relevant = expectations.filter((expectation) => concerns(expectation, record));
  const violations = record.violations.map((violation) => ({
    ...violation,
    accepted: relevant.find((expectation) => describes(expectation, violation))?.reason,
  }));
  return { ...record, violations };
}

/** Describes each entry whose workload ran under its fault without showing the violation. */
export function unseenAmong(runs: readonly SavedRun[], expectations: readonly Expectation[]): string[] {
  return expectations.flatMap((expectation) => {
    const tried = runs.map(({ record }) => record).filter((record) => concerns(expectation, record));
    const seen = tried.some(({ violations }) => violations.some((violation) => describes(expectation, violation)));
    const { workload, fault, guarantee, anomaly } = expectation;
    return tried.length === 0 || seen
      ? []
      : `${workload} under ${fault.join(', ')}: ${guarantee} (${anomaly?.join(', ') ?? 'any anomaly'})`;
  });
}

/** An entry for each new violation of a run, keyed by its kind. A draft always names its anomaly. */
function draftsOf(record: RunRecord): [kind: string, draft: object][] {
  const faults = suspects(record);
  return record.violations
    .filter(({ accepted }) => accepted === undefined)
    .map(({ guarantee, anomaly, headline }) => {
      const kind = { workload: record.workload, fault: faults.length > 1 ? faults : faults[0], guarantee, anomaly };
      const reason = `Not reviewed yet, so say here why you can live with it. It was seen as: ${headline}.`;
      return [JSON.stringify(kind), { ...kind, reason }];
    });
}

/** A text for each kind of new violation in a run. Two runs that give the same text need only one entry. */
export const newKinds = (record: RunRecord): string[] => [...new Map(draftsOf(record)).keys()];

/** Throws at a file to which no entry can be added without loss. */
export async function rejectUndraftable(file: string, names: KnownNames): Promise<void> {
  await readExpectations(file, names);
  if (isUtf8(readFileSync(file))) return;
  const line = readFileSync(file, 'utf8').split('\uFFFD')[0].split('\n').length;
  throw new Error(`${file}:${line}: this line is not UTF-8, and rewriting the file would spoil it; save it as UTF-8`);
}

/** Adds an entry for each kind of new violation to the file, whose own entries and comments stay. Answers how many. */
export async function draftExpectations(file: string, runs: readonly SavedRun[]): Promise<number> {
  const drafts = new Map(runs.flatMap(({ record }) => draftsOf(record)));
  const exists = existsSync(file);
  if (exists && drafts.size === 0) return 0;
  const document: Document = exists ? (await loadYaml(file)).document : new Document();
  if (!isMap(document.contents)) document.contents = document.createNode({});
  if (!isSeq(document.get('accept'))) document.set('accept', document.createNode([]));
  for (const node of [document.contents, document.get('accept')]) if (isCollection(node)) node.flow = false;
  for (const draft of drafts.values()) document.addIn(['accept'], document.createNode(draft));
  replaceFile(file, document.toString());
  return drafts.size;
}
