// Measures what a run costs beyond its own duration, what recording costs in throughput, and how quickly the CLI starts.
//
//   node bench/runner.mjs
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { execute } from '../dist/runner/run/execute.js';
import { load } from '../dist/runner/spec/load.js';
import { resolve } from '../dist/runner/spec/resolve/resolve.js';
import { bareRate } from './bare-loop.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const program = here('../dist/bin/fencepost.js');
const out = mkdtempSync(join(tmpdir(), 'fencepost-bench-'));
const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

async function medianMs(times, args) {
  const samples = [];
  while (samples.length < times) samples.push((await execa(process.execPath, args)).durationMs);
  return median(samples);
}

/** Operations a second, flat out, on one cluster: recorded, bare through the proxy, and bare from inside its namespace. */
async function throughput(seconds, laps) {
  const request = { backend: 'etcd', host: 'namespaces', workload: 'cas', nemesis: [], seed: 1, out };
  const quiet = { progress() {}, note() {}, finished() {}, log() {}, interrupted: new AbortController().signal };
  const resolved = await load(await resolve({ ...request, set: { think: 0 }, duration: seconds }));
  const testbed = await resolved.open(quiet, 1);
  try {
    const [sandbox] = readFileSync(`/proc/self/task/${process.pid}/children`, 'utf8').split(' ');
    const enter = ['--target', sandbox, '--net', ...(process.getuid() ? ['--user', '--preserve-credentials'] : [])];
    const kept = { ...resolved, open: async () => ({ ...testbed, close: async () => {} }) };
    async function recorded() {
      const [{ record }] = (await execute(kept, quiet)).runs;
      return (record.operations.ok + record.operations.fail) / record.elapsedSeconds;
    }
    const proxied = () => bareRate((id) => testbed.connect(id), seconds);
    const bare = async () =>
      Number((await execa('nsenter', [...enter, process.execPath, here('bare-loop.mjs'), String(seconds)])).stdout);

    // The first lap warms this process up, as the bare loop does for itself.
    await recorded();
    const samples = [];
    while (samples.length < laps) samples.push([await recorded(), await proxied(), await bare()]);
    return [0, 1, 2].map((side) => Math.round(median(samples.map((sample) => sample[side]))));
  } finally {
    await testbed.close();
  }
}

try {
  const [help, node] = [await medianMs(21, [program, '--help']), await medianMs(21, ['-e', '0'])];
  const tenSeconds = await medianMs(3, [
    program,
    ...'run --backend etcd --workload cas --nemesis partition,kill --duration 10 --seed 1 --out'.split(' '),
    out,
  ]);
  const [recorded, proxied, bare] = await throughput(5, 5);
  const kept = (rate) => `${rate}, of which a run keeps ${Math.round((100 * recorded) / rate)}%`;
  console.log(`| What | Median |
|---|---|
| \`fencepost --help\` | ${help.toFixed(0)} ms, ${(help / node).toFixed(1)} times \`node -e 0\` |
| A 10 s etcd run under partitions and kills, from start to report | ${(tenSeconds / 1000).toFixed(1)} s |
| \`cas\` on three etcd members with \`--set think=0\` | ${recorded} operations a second |
| The same calls without a history, through the proxy | ${kept(proxied)} |
| The same calls without a history or a proxy | ${kept(bare)} |`);
} finally {
  rmSync(out, { recursive: true });
}
