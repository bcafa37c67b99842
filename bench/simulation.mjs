// Runs a protocol on the memory backend, seed after seed with every fault on, and says how fast that was and whether
// the heap grew. Each run is simulated, saved, read back and judged; only its HTML report is left out. Ctrl-C ends it early.
//   npm run build && node --expose-gc bench/simulation.mjs [--workload assignment] [--seed 1] [--runs 2000]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { redraw, runUntilLanded } from '../dist/runner/run/attempts.js';
import { Runner } from '../dist/runner/run/runner.js';
import { SeedSearch } from '../dist/runner/search/seeds.js';
import { load } from '../dist/runner/spec/load.js';
import { resolve } from '../dist/runner/spec/resolve/resolve.js';

const text = (usual) => ({ type: 'string', default: usual });
const { values } = parseArgs({ options: { workload: text('assignment'), seed: text('1'), runs: text('2000') } });
const request = {
  workload: String(values.workload),
  seed: Number(values.seed),
  runs: Number(values.runs),
};

const out = mkdtempSync(join(tmpdir(), 'fencepost-bench-'));
const spec = await resolve(request);
const observer = { progress() {}, note() {}, interrupted: new AbortController().signal };
const runner = new Runner(await load(spec), observer, out);
const search = new SeedSearch(spec, [spec.workloads], join(out, 'runs'));

const heapEvery = 200;
const heapsMb = [];
let [runs, passes, simulatedSeconds, stopped] = [0, 0, 0, false];
process.once('SIGINT', () => (stopped = true));
const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
for (let trials = search.next(); trials.length > 0 && !stopped; trials = search.next()) {
  const [{ run }] = await runUntilLanded(trials, runner, redraw, () => {});
  rmSync(run.dir, { recursive: true });
  const { seed, verdict, elapsedSeconds, violations, reasons } = run.record;
  simulatedSeconds += elapsedSeconds;
  if (verdict === 'pass') passes++;
  else console.log(`seed ${seed}: ${verdict}: ${violations[0]?.headline ?? reasons[0]}`);
  if (++runs % heapEvery > 0) continue;
  globalThis.gc();
  heapsMb.push((process.memoryUsage().heapUsed / 2 ** 20).toFixed(1));
}
rmSync(out, { recursive: true });

const { user, system } = process.cpuUsage(cpuBefore);
const [wall, cpu] = [(performance.now() - startedAt) / 1000, (user + system) / 1e6];
const speed = (seconds) => `${seconds.toFixed(1)} s, ${Math.round(simulatedSeconds / seconds)} times real time`;
console.log(`${request.workload}: ${passes} of ${runs} seeds from ${request.seed} pass`);
console.log(`  ${Math.round(simulatedSeconds)} s simulated; by the clock ${speed(wall)}; in CPU time ${speed(cpu)}`);
console.log(`  live heap after every ${heapEvery} runs: ${heapsMb.join(', ')} MB`);
process.exitCode = passes === runs ? 0 : 1;
