import {
  appendFileSync,
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { stringify } from 'yaml';
import { mask, maskDistinct } from '../../secrets/mask.ts';
import { mapTexts } from '../../secrets/placeholders.ts';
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

export function saveScenario(file: string, scenario: unknown): void {
  mkdirSync(dirname(file), { recursive: true });
  replaceFile(file, stringify(scenario, { aliasDuplicateObjects: false }));
}

/** Moves a run into a folder of that name inside its own, to make room for another attempt. */
export function setAside(dir: string, name: string): void {
  mkdirSync(join(dir, name));
  for (const file of [files.history, files.run, files.plan]) renameSync(join(dir, file), join(dir, name, file));
}

/** By file, the last line of a log if it has not ended: as it came, and how many bytes it took once masked. */
const openLines = new Map<string, { text: string; bytes: number }>();
const longestOpenLine = 8192;

/** A secret may arrive in two pieces, so a line that has not ended is masked and written anew as it grows. */
export function appendLog(dir: string, name: string, piece: string): void {
  const file = join(dir, 'logs', `${name}.log`);
  mkdirSync(dirname(file), { recursive: true });
  const open = existsSync(file) ? openLines.get(file) : undefined;
  if (open) truncateSync(file, Math.max(0, statSync(file).size - open.bytes));
  const text = (open?.text ?? '') + piece;
  const rest = text.slice(text.lastIndexOf('\n') + 1).slice(-longestOpenLine);
  const [masked, maskedRest] = [mask(text), mask(rest)];
  appendFileSync(file, masked);
  if (rest && masked.endsWith(maskedRest)) openLines.set(file, { text: rest, bytes: Buffer.byteLength(maskedRest) });
  else openLines.delete(file);
}

/** An adapter may return a secret as a value. Equal values stay equal and others different, so no verdict changes. */
function withMaskedValues(line: string): string {
  if (maskDistinct(line) === line) return line;
  const event = JSON.parse(line) as { process: unknown; key?: unknown; value?: unknown };
  if (event.process === 'nemesis') return line;
  const masked = mapTexts({ key: event.key, value: event.value }, maskDistinct);
  return JSON.stringify({ ...event, ...masked }).replaceAll('\ufffd', String.raw`\ufffd`);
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
    this.#lines.push(withMaskedValues(line));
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
