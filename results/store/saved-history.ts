import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { History } from '../../checker/history/history.ts';
import { readHistory } from '../../checker/history/read.ts';
import { knowsSecrets, mask, maskDistinct } from '../../secrets/mask.ts';
import { mapTexts } from '../../secrets/placeholders.ts';
import { files } from './run-folder.ts';
import { readRunFile } from './saved-runs.ts';

/** A saved history may hold a secret that was not known as one when it was written. Read the run's record first. */
function maskHistory(history: History): History {
  for (const operation of history.operations) {
    const { input, output, error } = operation;
    if (knowsSecrets()) Object.assign(operation, mapTexts({ input, output }, maskDistinct));
    // Judges read this one error, by which a compare-and-set is refused.
    if (typeof error === 'string' && error !== 'mismatch') operation.error = mask(error);
  }
  return history;
}

/** For a history that was read from `file` in a run's folder. Whether the record can be read is said elsewhere. */
export const maskHistoryOfRun = (file: string, history: History): Promise<History> =>
  readRunFile(dirname(file))
    .catch(() => {})
    .then(() => maskHistory(history));

/** The history in a run's folder, which may have been compressed since. One that is gone reads as empty. */
export async function readSavedHistory(dir: string): Promise<History> {
  const path = [files.history, `${files.history}.gz`].map((name) => join(dir, name)).find((file) => existsSync(file));
  if (path === undefined) return { operations: [], marks: [], warnings: [] };
  try {
    return maskHistory(await readHistory(path));
  } catch (cause) {
    throw new Error(`cannot read ${path}: ${(cause as Error).message}`, { cause });
  }
}
