// Runs the suite on every store, and writes docs/results/conformance.json and docs/results/conformance.md.
//
//   npm run conformance [-- ID…]     only those stores; the other tables stay as they are
//   npm run conformance -- --render  no runs: only the page, from the data
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { againOf } from '../../dist/results/render/run-text.js';
import { matricesOf } from '../../dist/results/gate/matrix.js';
import { mergeRuns } from '../../dist/results/gate/merge.js';
import { judges } from '../../dist/runner/catalogue.js';
import { page } from './page.mjs';
import { stores } from './stores.mjs';

const dataFile = 'docs/results/conformance.json';

/** The command that repeats a run, without the folder that this script chose for it. */
const commandOf = ({ command }) =>
  againOf({ command: command.filter((word, at) => word !== '--out' && command[at - 1] !== '--out') });

function cellOf({ status, run }, fault, guarantee, records) {
  const record = records[run];
  if (!record) return { fault, status };
  const violations = record.violations.filter((violation) => violation.guarantee === guarantee);
  const anomalies = [...new Set(violations.map(({ anomaly }) => anomaly))];
  const shown = violations.length > 0 && {
    anomalies,
    headline: violations[0].headline,
    command: commandOf(record),
  };
  return { fault, status, seconds: Math.floor(record.elapsedSeconds), faults: record.faults, ...shown };
}

async function measure({ id, environment, runs: commands }) {
  mkdirSync('fencepost-runs', { recursive: true });
  const out = mkdtempSync(`fencepost-runs/conformance-${id}-`);
  for (const flags of commands) {
    const args = ['dist/bin/fencepost.js', 'run', ...flags.split(' ')];
    const options = { env: environment?.(), stdio: 'inherit', reject: false };
    const { exitCode } = await execa(process.execPath, [...args, '--seed', '1', '--out', out], options);
    if (exitCode === 2) throw new Error(`${id} could not run`);
  }
  const { runs, unsupported, gaps } = await mergeRuns([out], { judges });
  if (gaps.length > 0) throw new Error(gaps[0]);
  const records = runs.map(({ record }) => record);
  const [{ backend, server, nodes, settings, startedAt, command }] = records;
  const [{ faults, rows }] = matricesOf(records, unsupported);
  return {
    id,
    backend,
    server,
    nodes,
    settings,
    ownAdapter: !command.some((argument) => argument.startsWith('--adapter')),
    date: startedAt.slice(0, 10),
    faults,
    rows: rows.map(({ workload, guarantee, cells }) => ({
      workload,
      guarantee,
      cells: cells.flatMap((cell, column) => (cell ? cellOf(cell, faults[column], guarantee, records) : [])),
    })),
  };
}

function save(fresh = []) {
  const known = [...fresh, ...(existsSync(dataFile) ? JSON.parse(readFileSync(dataFile, 'utf8')) : [])];
  const tables = stores.flatMap(({ id }) => known.find((table) => table.id === id) ?? []);
  // A row a line keeps the file, and a change to it, readable.
  writeFileSync(dataFile, `${JSON.stringify(tables).replace(/\{"(id|workload)":/g, '\n$&')}\n`);
  writeFileSync('docs/results/conformance.md', page(tables, stores));
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { render: { type: 'boolean' } } });
const unknown = positionals.find((id) => !stores.some((store) => store.id === id));
if (unknown) throw new Error(`there is no store ${unknown}; choose from ${stores.map(({ id }) => id).join(', ')}`);
const chosen = stores.filter(({ id }) => !values.render && (positionals.length === 0 || positionals.includes(id)));
// What is missing should show now, and not half an hour in.
for (const store of chosen) store.environment?.();
for (const store of chosen) save([await measure(store)]);
save();
