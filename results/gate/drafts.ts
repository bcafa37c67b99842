// What --write-expect adds to an expectations file.
import { existsSync, readFileSync } from 'node:fs';
import { Document, isCollection, isMap, isSeq } from 'yaml';
import { type FaultWindow, faultWindows } from '../../checker/history/fault-windows.ts';
import { lostBytes, textOf } from '../../checker/history/text.ts';
import { slot } from '../../checker/slot.ts';
import { replaceFile } from '../store/replace-file.ts';
import type { RunRecord, RunViolation, SavedRun } from '../store/run-record.ts';
import { readSavedHistory } from '../store/saved-history.ts';
import { loadYaml } from '../store/yaml-file.ts';
import { type KnownNames, orNone, readExpectations } from './expectations.ts';

const newIn = ({ violations }: RunRecord): RunViolation[] =>
  violations.filter(({ accepted }) => accepted === undefined);

/** A text for each kind of new violation in a run, and each fault that can have caused it. */
export const newKinds = (record: RunRecord): string[] =>
  newIn(record).flatMap(({ guarantee, anomaly, faultsBefore }) =>
    orNone(faultsBefore).map((fault) => [record.workload, guarantee, anomaly, fault].join(' ')),
  );

/**
 * The faults that a drafted entry names. Among episodes, timing decides which of several faults with the same effect
 * show a flaw, and a flaw that needs no fault shows under any.
 */
function faultsToName({ faults, faultsBefore }: RunViolation, injected: readonly FaultWindow[]): readonly string[] {
  if (!faults) return orNone(faultsBefore);
  const effects = injected.filter(({ name }) => faults.includes(name)).map(({ effect }) => effect);
  const alike = injected.filter(({ effect }) => faults.length === 0 || effects.includes(effect));
  return [...orNone(faults), ...alike.map(({ name }) => name)];
}

/** An entry for each kind of new violation under each schedule of faults, and one where it came before any fault. */
async function draftsOf(runs: readonly SavedRun[]): Promise<object[]> {
  const kinds = new Map<string, { workload: string; violation: RunViolation; faults: Set<string> }>();
  for (const { record, dir } of runs) {
    const injected = record.episodes
      ? faultWindows((await readSavedHistory(dir)).marks).filter(({ landed }) => landed)
      : [];
    for (const violation of newIn(record)) {
      const { guarantee, anomaly, faultsBefore } = violation;
      const kind = JSON.stringify([
        record.workload,
        guarantee,
        anomaly,
        !record.episodes && faultsBefore.length > 0 && record.nemesis.used,
      ]);
      const { faults } = slot(kinds, kind, () => ({ workload: record.workload, violation, faults: new Set<string>() }));
      for (const fault of faultsToName(violation, injected)) faults.add(fault);
    }
  }
  return [...kinds.values()].map(({ workload, violation: { guarantee, anomaly, headline }, faults }) => ({
    workload,
    fault: faults.size > 1 ? [...faults] : [...faults][0],
    guarantee,
    anomaly,
    reason: `Not reviewed yet, so say here why you can live with it. It was seen as: ${headline}.`,
  }));
}

/** Throws at a file to which no entry can be added without loss. */
export async function rejectUndraftable(file: string, names: KnownNames): Promise<void> {
  await readExpectations(file, names);
  const line =
    1 +
    textOf(readFileSync(file))
      .split('\n')
      .findIndex((text) => text.includes(lostBytes));
  if (line === 0) return;
  throw new Error(`${file}:${line}: this line is not UTF-8, and rewriting the file would spoil it; save it as UTF-8`);
}

/** Adds an entry for each kind of new violation to the file, whose own entries and comments stay. Returns how many. */
export async function draftExpectations(file: string, runs: readonly SavedRun[]): Promise<number> {
  const drafts = await draftsOf(runs);
  const exists = existsSync(file);
  if (exists && drafts.length === 0) return 0;
  const document: Document = exists ? (await loadYaml(file)).document : new Document();
  if (!isMap(document.contents)) document.contents = document.createNode({});
  if (!isSeq(document.get('accept'))) document.set('accept', document.createNode([]));
  for (const node of [document.contents, document.get('accept')]) if (isCollection(node)) node.flow = false;
  for (const draft of drafts) document.addIn(['accept'], document.createNode(draft));
  replaceFile(file, document.toString());
  return drafts.length;
}
