// Measures a default run of episodes: its time, the memory of all its processes, and how many episodes it had. Linux only.
//
//   node bench/episodes.mjs                      the simulation, and an ioredis lock on Redis at a TTL of 1 s and of 15 s
//   node bench/episodes.mjs --library redisson   any other run, by its flags
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const out = mkdtempSync(join(tmpdir(), 'fencepost-bench-'));

/** The proportional set size of a process and all that it started, in megabytes. */
function megabytesOf(pid) {
  try {
    const own = /^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))[1] / 1024;
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    );
    return children.reduce((sum, child) => sum + megabytesOf(child), own);
  } catch {
    // It has just ended.
    return 0;
  }
}

async function measure(flags) {
  const args = [here('../dist/bin/fencepost.js'), 'run', '--workload', 'election', ...flags, '--json', '--out', out];
  const run = execa(process.execPath, args, { reject: false });
  let peak = 0;
  const sampler = setInterval(() => (peak = Math.max(peak, megabytesOf(run.pid))), 3000);
  const { stdout, stderr, durationMs } = await run.finally(() => clearInterval(sampler));
  if (stdout === '') throw new Error(stderr);
  const { verdict, episodes } = JSON.parse(stdout);
  const figures = `${(durationMs / 1000).toFixed(1)} s, ${Math.round(peak)} MB, ${episodes.run} of ${episodes.planned} episodes`;
  console.log(`${flags.join(' ')}\n  ${figures}, ${episodes.broken} broken: ${verdict}`);
}

const onRedis = ['--backend', 'redis', '--adapter', here('../examples/backends/redis-elector.ts')];
const usual = [['--backend', 'memory'], onRedis, [...onRedis, '--set', 'ttl-ms=15000']];
try {
  for (const flags of process.argv.length > 2 ? [process.argv.slice(2)] : usual) await measure(flags);
} finally {
  rmSync(out, { recursive: true });
}
