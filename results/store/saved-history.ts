import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { History } from '../../checker/history/history.ts';
import { readHistory } from '../../checker/history/read.ts';
import { files } from './run-folder.ts';

/** The history in a run's folder, which may have been compressed since. One that is gone reads as empty. */
export async function readSavedHistory(dir: string): Promise<History> {
  const path = [files.history, `${files.history}.gz`].map((name) => join(dir, name)).find((file) => existsSync(file));
  if (path === undefined) return { operations: [], marks: [], warnings: [] };
  try {
    return await readHistory(path);
  } catch (cause) {
    throw new Error(`cannot read ${path}: ${(cause as Error).message}`, { cause });
  }
}
