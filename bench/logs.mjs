// Measures `fencepost check` on the log of a program, in which most lines are of other things.
// Usage: node bench/logs.mjs [megabytes] [form...]      after `npm run build`
import { spawnSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const command = fileURLToPath(new URL('../dist/bin/fencepost.js', import.meta.url));
const patterns = ['--won', 'acquired lease', '--lost', 'failed to renew', '--work', 'wrote batch \\d+'];
const linesPerTerm = 100_000;

const nano = (time) => time.replace('Z', '000000Z');
const klog = (time, text) =>
  `I${time.slice(5, 7)}${time.slice(8, 10)} ${time.slice(11, 23)}000       1 main.go:42] ${text}`;
const forms = {
  kubectl: { flags: [], line: (time, pod, text) => `[pod/${pod}/app] ${nano(time)} ${klog(time, text)}` },
  plain: {
    flags: patterns.map((flag, at) => (at % 2 ? `(?<who>pod-\\d): .*${flag}` : flag)),
    line: (time, pod, text) => `${time.replace('T', ' ').replace('Z', '')} INFO ${pod}: ${text}`,
  },
  json: { flags: patterns, line: (time, pod, msg) => JSON.stringify({ level: 'info', time, pod, msg }) },
  docker: {
    flags: patterns,
    line: (time, pod, text) =>
      JSON.stringify({ log: `level=info pod=${pod} msg="${text}"\n`, stream: 'stderr', time: nano(time) }),
  },
};

/** Three pods lead in turn. One line in twenty is of work, and the last two terms overlap. */
function writeLog(path, bytes, line) {
  const file = openSync(path, 'w');
  let [count, written] = [0, 0];
  const next = (term, text) =>
    `${line(new Date(Date.UTC(2026, 2, 1) + 200 * count++).toISOString(), `pod-${term % 3}`, text)}\n`;
  for (let term = 0; written < bytes; term++) {
    let text = next(term, 'successfully acquired lease demo/app');
    for (let nth = 0; nth < linesPerTerm; nth++)
      text +=
        nth % 20
          ? next(nth, `GET /api/orders/${count} returned 200 in ${nth % 97} ms`)
          : next(term, `wrote batch ${count}`);
    if (written + text.length >= bytes) text += next(term + 1, 'successfully acquired lease demo/app');
    written += writeSync(file, text + next(term, 'failed to renew lease demo/app: timeout'));
  }
  closeSync(file);
  return { count, written };
}

const [megabytes = 1024, ...chosen] = process.argv.slice(2);
const usage = 'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';
const folder = mkdtempSync(join(tmpdir(), 'fencepost-bench-'));
try {
  for (const name of chosen.length > 0 ? chosen : Object.keys(forms)) {
    const path = join(folder, 'app.log');
    const { count, written } = writeLog(path, megabytes * 2 ** 20, forms[name].line);
    const started = performance.now();
    const args = ['--import', usage, command, 'check', path, '--model', 'election', '--json', ...forms[name].flags];
    const { stdout, stderr, status } = spawnSync(process.execPath, args, { encoding: 'utf8' });
    const seconds = (performance.now() - started) / 1000;
    if (status !== 1) throw new Error(`the overlap at the end of the ${name} log was missed: ${stdout}${stderr}`);
    const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr.trim().split('\n').at(-1));
    console.log(
      `${name}: ${Math.round(written / 2 ** 20)} MiB, ${count} lines: ${seconds.toFixed(1)} s, ` +
        `${((userCPUTime + systemCPUTime) / 1e6).toFixed(1)} s of CPU, ${Math.round(maxRSS / 1024)} MB`,
    );
  }
} finally {
  rmSync(folder, { recursive: true });
}
