// Measures the checker, and prints the tables of docs/performance.md. Exits 1 if a verdict is wrong.
//
//   checker.mjs [porcupine] [etcd] [reading] [scaling] [cas] [--seed N] [--logs DIR]
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, mkdtempSync, openSync, readdirSync, rmSync, writeSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { readHistory } from '../dist/index.js';
import { makeCasHistory } from './make-cas-history.mjs';
import { families, familyNamed, makeHistory } from './make-history.mjs';

const porcupineSeconds = 20;
const porcupineGigabytes = 8;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    logs: { type: 'string', default: here('../../shared/histories/etcd') },
  },
});
const seed = Number(flags.seed);
const scratch = mkdtempSync(join(tmpdir(), 'fencepost-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
process.on('SIGINT', () => process.exit(130));

function saved(name, events) {
  const path = join(scratch, `${name}.jsonl`);
  if (existsSync(path)) return path;
  const file = openSync(path, 'w');
  let text = '';
  for (const event of events) {
    text += `${JSON.stringify(event)}\n`;
    if (text.length < 2 ** 16) continue;
    writeSync(file, text);
    text = '';
  }
  writeSync(file, text);
  closeSync(file);
  return path;
}

const family = (name, scale = 1) => saved(`${name}-x${scale}`, makeHistory(familyNamed(name, scale), seed));
const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const median = (runs, field) => runs.map((run) => run[field]).sort((a, b) => a - b)[runs.length >> 1];

/** Runs a script in a process of its own, and measures the whole of it. */
function node(...args) {
  const peak = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
  const started = performance.now();
  const { stdout, stderr } = spawnSync(process.execPath, ['--import', peak, ...args], { encoding: 'utf8' });
  const seconds = (performance.now() - started) / 1000;
  return { seconds, megabytes: Number(stderr.trim().split('\n').at(-1)) / 1024, lines: jsonLines(stdout) };
}

const fencepost = (...files) => node(here('../dist/bin/fencepost.js'), 'check', '--json', ...files);

function expectVerdict(name, verdict, expected) {
  if (verdict === expected) return;
  console.error(`${name}: expected ${expected}, but got ${verdict}`);
  process.exitCode = 1;
}

const measured = new Map();

/** The medians of three runs. */
function ours(file, violates) {
  if (measured.has(file)) return measured.get(file);
  const runs = [1, 2, 3].map(() => fencepost(file)).map((run) => ({ ...run, ...run.lines[0] }));
  for (const { verdict } of runs) expectVerdict(file, verdict, violates ? 'violation' : 'pass');
  const medians = ['checkMs', 'seconds', 'megabytes'].map((field) => [field, median(runs, field)]);
  return measured.set(file, { ...runs[0], ...Object.fromEntries(medians) }).get(file);
}

const ourFamily = (name, scale) => ours(family(name, scale), name.endsWith('-stale'));

function porcupine(...files) {
  const binary = join(scratch, 'porcupine');
  if (!existsSync(binary)) {
    const { status } = spawnSync('go', ['build', '-o', binary, '.'], { cwd: here('porcupine'), stdio: 'inherit' });
    if (status !== 0) throw new Error('building the Porcupine baseline needs Go 1.22 or later');
  }
  // Left alone it takes all the memory that there is.
  const capped = `ulimit -v ${porcupineGigabytes * 2 ** 20} && exec "$@"`;
  const args = ['-c', capped, 'sh', binary, String(porcupineSeconds), ...files];
  const { stdout, stderr } = spawnSync('sh', args, { encoding: 'utf8' });
  if (stdout === '' && !/memory/.test(stderr)) throw new Error(`Porcupine failed: ${stderr}`);
  return jsonLines(stdout);
}

const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const ms = (value) => `${Math.round(value)} ms`;
const times = (ratio) => `${ratio.toFixed(1)}×`;
const whole = ({ seconds, megabytes }) => `${seconds.toFixed(1)} s, ${Math.round(megabytes)} MB`;

function table(...headings) {
  console.log();
  row(...headings);
  row(...headings.map(() => '---'));
}

/** A history in the JSON Lines that the baseline reads, where every return repeats its call's value. */
function* eventsOf({ operations }) {
  const events = operations.flatMap(({ call, return: end = Infinity, process, f, input, output, outcome }) => [
    [call, { process, type: 'invoke', f, value: input }],
    [end, { process, type: outcome, f, value: f === 'read' && outcome === 'ok' ? output : input }],
  ]);
  for (const [, event] of events.sort(([a], [b]) => a - b || 0)) yield event;
}

const sections = {
  porcupine() {
    table('History', 'Whole command', '`checkMs`', 'Porcupine', 'Faster by');
    const ratios = [];
    for (const name of Object.keys(families).flatMap((name) => [name, `${name}-stale`])) {
      const our = ourFamily(name);
      const [their] = porcupine(family(name));
      const answered = their !== undefined && their.verdict !== 'inconclusive';
      if (answered) ratios.push(their.checkMs / our.checkMs);
      const theirs = answered
        ? ms(their.checkMs)
        : their
          ? `over ${porcupineSeconds} s`
          : `over ${porcupineGigabytes} GB`;
      row(`\`${name}\``, whole(our), ms(our.checkMs), theirs, answered ? times(ratios.at(-1)) : '');
    }
    const mean = Math.exp(sum(ratios.map(Math.log)) / ratios.length);
    console.log(`\nPorcupine decides ${ratios.length} of 12. The geometric mean over those is ${times(mean)}.`);
  },

  async etcd() {
    const folder = flags.logs;
    if (!existsSync(folder)) return console.log('\nThe etcd logs are left out: name their folder with --logs.');
    const names = readdirSync(folder);
    const converted = [];
    for (const name of names) converted.push(saved(name, eventsOf(await readHistory(join(folder, name)))));
    const our = fencepost(...names.map((name) => join(folder, name))).lines;
    const their = porcupine(...converted);
    names.forEach((name, nth) => expectVerdict(name, our[nth].verdict, their[nth].verdict));
    const [ourMs, theirMs] = [our, their].map((lines) => sum(lines.map(({ checkMs }) => checkMs)));
    const violations = our.flatMap(({ violations }) => violations);
    const short = violations.filter(
      ({ operations, explanation }) => operations.length <= 10 && !/last few|not be narrowed/.test(explanation),
    ).length;
    table('Histories, in one process', '`checkMs`', 'Porcupine', 'Explained with at most ten operations');
    row(`${names.length} Jepsen logs of etcd`, ms(ourMs), ms(theirMs), `${short} of ${violations.length}`);
  },

  reading() {
    const floor = median(
      [1, 2, 3].map(() => node(here('parse-only.mjs'), family('many-keys'))),
      'seconds',
    );
    const { seconds } = ourFamily('many-keys');
    table('History', 'Whole command', 'Only reading and `JSON.parse`', 'Ratio');
    row('`many-keys`', `${seconds.toFixed(1)} s`, `${floor.toFixed(1)} s`, times(seconds / floor));
  },

  scaling() {
    table('History', '100,000 operations', '1,000,000 operations', 'Time', 'Memory');
    for (const name of ['long-unique', 'long-unique-stale', 'long-repeated', 'long-repeated-stale']) {
      const small = ourFamily(name);
      const large = fencepost(family(name, 10));
      expectVerdict(name, large.lines[0]?.verdict, small.verdict);
      rmSync(family(name, 10));
      row(
        `\`${name}\``,
        whole(small),
        whole(large),
        times(large.seconds / small.seconds),
        times(large.megabytes / small.megabytes),
      );
    }
  },

  cas() {
    table('Planted in 200,000 operations', 'Verdict', 'Whole command', '`checkMs`');
    for (const bug of [undefined, 'stale-read', 'split-brain']) {
      const our = ours(saved(`cas-${bug}`, makeCasHistory({ ops: 200_000, bug }, seed)), bug !== undefined);
      row(bug ?? 'nothing', our.verdict, whole(our), ms(our.checkMs));
    }
  },
};

const unknown = positionals.find((name) => !Object.hasOwn(sections, name));
if (unknown) throw new Error(`there is no table ${unknown}; choose among ${Object.keys(sections).join(', ')}`);
console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, seed ${seed}`,
);
for (const name of positionals.length > 0 ? positionals : Object.keys(sections)) await sections[name]();
