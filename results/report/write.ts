import { writeFile } from 'node:fs/promises';
import { h } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { stripVTControlCharacters } from 'node:util';
import type { History } from '../../checker/history.ts';
import type { Judgement } from '../../checker/judgement.ts';
import type { SavedRun, UnsupportedWorkload } from '../run-record.ts';
import { renderCheck, renderRun, renderSuite } from '../terminal.ts';

function writePage(path: string, parts: string[]): Promise<void> {
  const body = renderToString(h('pre', null, stripVTControlCharacters(parts.join('\n\n'))));
  return writeFile(path, `<!doctype html><meta charset="utf-8"><title>Fencepost</title>${body}`);
}

/** Writes one page for one run, or for a suite or several runs. */
export function writeRunReport(
  path: string,
  runs: readonly { run: SavedRun; history: History }[],
  unsupported: readonly UnsupportedWorkload[] = [],
): Promise<void> {
  const table = renderSuite(
    runs.map(({ run }) => run),
    unsupported,
  );
  return writePage(path, [table, ...runs.map(({ run, history }) => renderRun(run, history))]);
}

/** Writes one page for the files of a `check`. */
export function writeCheckReport(
  path: string,
  checked: readonly { file: string; history: History; judgement: Judgement }[],
): Promise<void> {
  return writePage(
    path,
    checked.map(({ file, history, judgement }) => renderCheck(file, history, judgement)),
  );
}
