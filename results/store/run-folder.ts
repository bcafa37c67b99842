import {
  appendFileSync,
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { replaceFile } from './replace-file.ts';
import type { RunRecord, RunSetup, SuiteRecord } from './run-record.ts';

export const files = { history: 'history.jsonl', run: 'run.json', plan: 'plan.json', suite: 'suite.json' };

/** Makes a new folder in `parent`, never one that exists, and points `latest` at it. */
export function createFolder(parent: string, label: string): string {
  const stamp = new Date().toISOString().slice(0, 19).replaceAll(':', '');
  for (let copy = 1; ; copy++) {
    const folder = join(parent, `${stamp}-${label}${copy > 1 ? `-${copy}` : ''}`);
    try {
      ensureFolder(parent);
      mkdirSync(folder);
      pointLatestAt(folder);
      return folder;
    } catch (error) {
      const { code, path } = error as NodeJS.ErrnoException;
      if (code === 'EEXIST' && path === folder) continue;
      throw new Error(`cannot save runs in ${parent} (${code}); choose a writable folder with --out`, { cause: error });
    }
  }
}

/** One level at a time, because Node's recursive `mkdir` never returns from a place such as /proc. */
function ensureFolder(folder: string): void {
  if (!existsSync(dirname(folder)) && dirname(folder) !== folder) ensureFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  }
}

function pointLatestAt(folder: string): void {
  const latest = join(dirname(folder), 'latest');
  if (lstatSync(latest, { throwIfNoEntry: false })?.isSymbolicLink() === false) return;
  // A rename replaces the link in one step, so that two runs can do it at once.
  const fresh = join(folder, 'latest');
  try {
    symlinkSync(basename(folder), fresh, 'dir');
    renameSync(fresh, latest);
  } catch {
    // The link is a convenience, which Windows and some shared folders do not allow.
  }
}

const save = (file: string, json: string): void => replaceFile(file, `${json}\n`);

export const saveRecord = (dir: string, record: RunSetup | RunRecord): void =>
  save(join(dir, files.run), JSON.stringify(record, null, 2));

export const saveSuite = (dir: string, record: SuiteRecord): void =>
  save(join(dir, files.suite), JSON.stringify(record, null, 2));

export const savePlan = (dir: string, plan: unknown): void => save(join(dir, files.plan), JSON.stringify(plan));

/** Moves a run into a folder of that name inside its own, to make room for another attempt. */
export function setAside(dir: string, name: string): void {
  mkdirSync(join(dir, name));
  for (const file of [files.history, files.run, files.plan]) renameSync(join(dir, file), join(dir, name, file));
}

export function appendLog(dir: string, name: string, text: string): void {
  mkdirSync(join(dir, 'logs'), { recursive: true });
  appendFileSync(join(dir, 'logs', `${name}.log`), text);
}

const flushEveryMs = 50;

/**
 * A history on its way to the disk. It lags by a moment, which is safe: whatever a crash leaves is a prefix of the
 * history, and a prefix has no violation that the whole lacks.
 */
export class HistoryWriter {
  readonly path: string;
  readonly #file: number;
  readonly #timer = setInterval(() => this.#flush(), flushEveryMs).unref();
  #lines: string[] = [];
  #failure: Error | undefined;

  constructor(dir: string) {
    this.path = join(dir, files.history);
    this.#file = openSync(this.path, 'wx');
  }

  write(line: string): void {
    this.#lines.push(line);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#flush();
    closeSync(this.#file);
    if (this.#failure) throw new Error(`could not write ${this.path}: ${this.#failure.message}`);
  }

  #flush(): void {
    const lines = this.#lines;
    this.#lines = [];
    // Nothing is written after a failure, because a history with a hole could show a violation that never was.
    if (lines.length === 0 || this.#failure) return;
    try {
      appendFileSync(this.#file, `${lines.join('\n')}\n`);
    } catch (error) {
      this.#failure = error as Error;
    }
  }
}
