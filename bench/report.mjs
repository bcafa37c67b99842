// Measures the report: how long it takes to write, how big it is, and how soon Chromium has drawn its timeline.
//
//   node bench/report.mjs [OPERATIONS…]
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execaSync } from 'execa';
import { chromium } from 'playwright-core';
import { check } from '../dist/checker/check.js';
import { judges } from '../dist/runner/catalogue.js';
import { historyOf } from '../dist/checker/history/pairing.js';
import { writeCheckReport } from '../dist/results/report/write.js';

const [clients, keys] = [10, 5];
const pick = (n) => Math.floor(Math.random() * n);

/** Reads, writes and CASes of unique values. The last read of the history is of a value that nobody wrote. */
function registers(spell) {
  const state = Array(keys).fill(null);
  return (process, n, last) => {
    const [key, fresh] = [pick(keys), spell(`c${process}-${n}`)];
    const f = last ? 'read' : ['read', 'write', 'cas'][pick(3)];
    if (f === 'read') return { f, key, value: null, end: { value: last ? 'invented' : state[key] } };
    if (f === 'cas' && pick(2)) return { f, key, value: ['old', fresh], end: { type: 'fail', error: 'mismatch' } };
    const value = f === 'cas' ? [state[key], fresh] : fresh;
    state[key] = fresh;
    return { f, key, value };
  };
}

/** Owners that act, renew and release, while the other clients are refused. */
function leases() {
  const [holders, held] = [new Set(), []];
  return (process, n) => {
    const lease = held[process];
    if (lease) {
      const f = ['act', 'act', 'heartbeat', 'release'][pick(4)];
      if (f === 'release') held[process] = void holders.delete(lease.key);
      return { f, key: lease.key, value: { owner: lease.owner, ...(f === 'act' && { token: lease.token }) } };
    }
    const [key, value] = [`p${pick(keys)}`, { owner: `c${process}-${n}`, ttlMs: 3000 }];
    if (holders.has(key)) return { f: 'acquire', key, value, end: { type: 'fail' } };
    holders.add(key);
    held[process] = { key, owner: value.owner, token: n };
    return { f: 'acquire', key, value, end: { value: { ...value, token: n } } };
  };
}

/** In each lap every client calls, and then each returns. Times are random, since even ones would pack too well. */
function* events(operations, next) {
  let time = 0;
  for (let n = 0; n < operations; n += clients) {
    const lap = Array.from({ length: clients }, (_, process) => {
      const { end, ...call } = next(process, n + process, n + process === operations - 1);
      return [{ process, ...call }, end];
    });
    for (const [call] of lap) yield { ...call, type: 'invoke', time: (time += pick(400_000)) };
    while (lap.length > 0) {
      const [[call, end]] = lap.splice(pick(lap.length), 1);
      yield { ...call, type: 'ok', ...end, time: (time += pick(400_000)) };
    }
  }
}

const workloads = [
  ['cas', 'cas-register', () => registers((name) => name)],
  ['cas, random values', 'cas-register', () => registers((name) => createHash('md5').update(name).digest('hex'))],
  ['ownership', 'ownership', leases],
];

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 100_000, 1_000_000];
const folder = mkdtempSync(join(tmpdir(), 'fencepost-bench-'));
const browser = await chromium.launch({ executablePath: execaSync('which', ['chromium']).stdout });
const results = [];
for (const operations of sizes) {
  for (const [workload, model, client] of workloads) {
    const history = historyOf(events(operations, client()));
    const judge = judges.find(({ name }) => name === model);
    const judgement = await check(history, judge, { timeLimitMs: 60_000 });
    const file = join(folder, `${results.length}.html`);
    const started = performance.now();
    await writeCheckReport(file, [{ file: workload, history, judgement }]);
    const writeMs = Math.round(performance.now() - started);

    const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
    await page.goto(pathToFileURL(file).href, { waitUntil: 'commit' });
    // A canvas gets its width when it is first drawn. The clock starts at the navigation.
    const drawn = () => document.querySelector('.surface canvas[width]') && Math.round(performance.now());
    const usableMs = await (await page.waitForFunction(drawn)).jsonValue();
    const zoomMs = await page.evaluate(async () => {
      const clicked = performance.now();
      document.querySelector('[aria-label="Zoom in"]').click();
      await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
      return Math.round(performance.now() - clicked);
    });
    const omissions = await page.locator('.omission').count();
    await page.close();
    const megabytes = Number((statSync(file).size / 1e6).toFixed(2));
    results.push({ workload, operations, verdict: judgement.verdict, writeMs, megabytes, usableMs, zoomMs, omissions });
  }
}
await browser.close();
rmSync(folder, { recursive: true });
console.table(results);
const missed = ({ operations, megabytes, usableMs }) =>
  operations <= 100_000 ? megabytes >= 3 || usableMs >= 1000 : megabytes >= 25;
if (results.some(missed)) process.exitCode = 1;
