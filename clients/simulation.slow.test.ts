import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fencepost, scratch } from '../testing/cli.ts';
import { runCli } from './testing/run-cli.ts';

const eventsOf = (dir) =>
  readFileSync(join(dir, 'history.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const moduleWithState = `
import { NotApplied } from 'fencepost';
let starts = 0;
let until = 0;
const jitter = Math.random();
export default async ({ store, clock }) => {
  if (++starts > 1 || !NotApplied) throw new Error('clients share their module');
  await store.get('warm-up').catch(() => {});
  return {
    async campaign(key, owner, ttlMs, signal) {
      while (!signal.aborted) {
        until = clock.now() + ttlMs;
        const grant = await store.acquire(key, owner, ttlMs);
        if (grant) return grant;
        await clock.sleep(20 * jitter + 50 * Math.random(), signal);
      }
      return null;
    },
    leads: () => clock.now() < until,
    resign: (key, owner) => store.release(key, owner),
  };
};`;

test.for(['elector.ts', 'elector.mjs'])('%s has its own variables in each life, and replays exactly', async (name) => {
  const cwd = scratch();
  writeFileSync(join(cwd, name), moduleWithState);
  const cell =
    '--backend memory --workload election --nemesis client-crash,client-pause --duration 1 --set keys=2 --seed 1 --write-expect unshrunk.yaml';
  const first = await fencepost(['run', '--adapter', name, ...cell.split(' '), '--out', 'first'], { cwd });
  expect(first.stdout).toMatch(/keeps-lead +broken/);
  await fencepost(['replay', 'first/latest', '--out', 'again'], { cwd });
  expect(eventsOf(join(cwd, 'again/latest'))).toEqual(eventsOf(join(cwd, 'first/latest')));
});

test('what a simulated module writes to descriptor 1 goes to a log, and not into --json', async () => {
  const file = join(scratch(), 'elector.mjs');
  writeFileSync(file, `import { writeSync } from 'node:fs'; writeSync(1, 'chatter');${moduleWithState}`);
  const cell =
    '--backend memory --workload election --nemesis none --duration 1 --set keys=1 --clients 2 --seed 1'.split(' ');
  const { runs, latest } = await runCli('--adapter', file, ...cell);
  expect(runs).toHaveLength(1);
  expect(readFileSync(join(latest, 'logs/c0-adapter.log'), 'utf8')).toContain('chatter');
});
