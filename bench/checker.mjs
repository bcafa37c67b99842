// Measures the checker, and prints the tables of docs/results/performance.md. Exits 1 if a verdict is wrong.
//
//   checker.mjs [porcupine] [general] [unknowns] [models] [etcd] [reading] [scaling] [cas]
//               [--seed N] [--seeds N] [--only REGEX] [--logs DIR] [--recordings DIR]
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, mkdtempSync, openSync, readdirSync, rmSync, writeSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { readHistory } from '../dist/index.js';
import { makeBankHistory } from './make-bank-history.mjs';
import { makeCasHistory } from './make-cas-history.mjs';
import { makeCollectionHistory } from './make-collection-history.mjs';
import { families, familyNamed, makeHistory } from './make-history.mjs';

const porcupineSeconds = 20;
const porcupineGigabytes = 8;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    seeds: { type: 'string', default: '5' },
    only: { type: 'string', default: '' },
    recordings: { type: 'string' },
    logs: { type: 'string', default: here('../../shared/histories/etcd') },
  },
});
const seed = Number(flags.seed);
const scratch = mkdtempSync(join(tmpdir(), 'fencepost-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
process.on('SIGTERM', () => process.exit(143));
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

const seeds = Array.from({ length: Number(flags.seeds) }, (_, nth) => seed + nth);
const chosen = (name) => new RegExp(flags.only).test(name);
const family = (name, scale = 1, from = seed) =>
  saved(`${name}-x${scale}-${from}`, makeHistory(familyNamed(name, scale), from));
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
  const { stdout, stderr } = spawnSync(process.execPath, ['--import', peak, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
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

/** For each peer: the command that builds it, and where that leaves it. Builds are kept between runs. */
const builds = here('../.cache/bench');
const peers = {
  porcupine: { build: ['go', 'build', '-o', join(builds, 'porcupine'), '.'], binary: join(builds, 'porcupine') },
  'porcupine-rs': {
    build: ['cargo', 'build', '--release', '--quiet', '--target-dir', builds],
    binary: join(builds, 'release/baseline'),
  },
};
const built = new Set();

function peer(name, model, ...files) {
  const { build, binary } = peers[name];
  if (!built.has(name)) {
    const { status } = spawnSync(build[0], build.slice(1), { cwd: here(name), stdio: 'inherit' });
    if (status !== 0) throw new Error(`building ${name} needs ${build[0]}`);
    built.add(name);
  }
  // Left alone it takes all the memory that there is.
  const capped = `ulimit -v ${porcupineGigabytes * 2 ** 20} && exec "$@"`;
  const args = ['-c', capped, 'sh', binary, model, String(porcupineSeconds), ...files];
  const started = performance.now();
  const { stdout, stderr } = spawnSync('sh', args, { encoding: 'utf8' });
  if (stdout === '' && !/memory/.test(stderr)) throw new Error(`${name} failed: ${stderr}`);
  return { seconds: (performance.now() - started) / 1000, lines: jsonLines(stdout) };
}

/** One row that compares us with each peer, by the medians over some files. Returns how many times faster we are. */
function compare(name, files, model, expected, ...ourFlags) {
  const undecided = { checkMs: Infinity, seconds: Infinity };
  const runs = { ours: [], porcupine: [], 'porcupine-rs': [] };
  for (const file of files) {
    const our = fencepost(file, ...ourFlags);
    expectVerdict(file, our.lines[0]?.verdict, expected);
    runs.ours.push({ ...our, ...our.lines[0] });
    for (const other of Object.keys(peers)) {
      // A peer that has decided neither of two files is not kept waiting for on the rest.
      const hopeless = runs[other].length >= 2 && runs[other].every((run) => run === undecided);
      const { seconds, lines: [line] = [] } = hopeless ? {} : peer(other, model, file);
      const decided = line !== undefined && line.verdict !== 'inconclusive';
      if (decided) expectVerdict(`${other} on ${file}`, line.verdict, expected);
      runs[other].push(decided ? { seconds, ...line } : undecided);
    }
  }
  const cell = (list) =>
    median(list, 'checkMs') === Infinity
      ? 'undecided'
      : `${ms(median(list, 'checkMs'))} (${median(list, 'seconds').toFixed(2)} s)`;
  const ratio =
    Math.min(...Object.keys(peers).map((other) => median(runs[other], 'checkMs'))) / median(runs.ours, 'checkMs');
  const slower = runs.ours.filter(({ checkMs }, nth) =>
    Object.keys(peers).some((other) => checkMs > Math.max(50, runs[other][nth].checkMs)),
  );
  row(
    name,
    ...Object.values(runs).map(cell),
    ratio === Infinity ? '' : times(ratio),
    `${slower.length} of ${files.length}`,
  );
  return { ratio, overGo: median(runs.porcupine, 'checkMs') / median(runs.ours, 'checkMs') };
}

const comparison = ['History', 'Fencepost', 'Porcupine', '`porcupine-rs`', 'Faster by', 'Slower, and over 50 ms'];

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
    table(...comparison);
    const names = Object.keys(families).flatMap((name) => [name, `${name}-stale`]);
    const results = names.filter(chosen).map((name) => {
      const files = seeds.map((from) => family(name, 1, from));
      const result = compare(`\`${name}\``, files, 'register', name.endsWith('-stale') ? 'violation' : 'pass');
      for (const file of files) rmSync(file);
      return result;
    });
    console.log();
    for (const [field, who] of [
      ['overGo', 'Porcupine'],
      ['ratio', 'The faster peer'],
    ]) {
      const ratios = results.map((result) => result[field]).filter(Number.isFinite);
      const mean = Math.exp(sum(ratios.map(Math.log)) / ratios.length);
      console.log(
        `${who} decides ${ratios.length} of ${results.length}. The geometric mean over those is ${times(mean)}.`,
      );
    }
  },

  general() {
    table(...comparison);
    const model = ['--model', here('checker-queue-model.mjs')];
    for (const effect of ['early', 'late'].filter(chosen)) {
      const files = seeds.map((from) =>
        saved(`queue-${effect}-${from}`, makeCollectionHistory('queue', { ops: 10_000, effect }, from)),
      );
      compare(`10,000 operations, \`${effect}\``, files, 'queue', 'pass', ...model);
    }
    if (flags.recordings === undefined) return;
    const files = readdirSync(flags.recordings).map((name) => join(flags.recordings, name));
    compare(`${files.length} recordings`, files, 'queue', 'pass', ...model);
  },

  unknowns() {
    table('Transfers with unknown outcomes', 'Correct', 'One wrong total', 'The slowest of those');
    for (const unknown of [10, 20, 30, 40].filter(chosen)) {
      const [correct, torn] = [false, true].map((torn) =>
        seeds.map((from) => {
          const file = saved(`bank-${unknown}-${torn}-${from}`, makeBankHistory({ ops: 2500, unknown, torn }, from));
          const run = fencepost(file, '--model', here('make-bank-history.mjs'));
          expectVerdict(file, run.lines[0]?.verdict, torn ? 'violation' : 'pass');
          return run;
        }),
      );
      const bySeconds = (runs) => runs.toSorted((a, b) => a.seconds - b.seconds);
      const middle = (runs) => whole(bySeconds(runs)[runs.length >> 1]);
      row(unknown, middle(correct), middle(torn), whole(bySeconds(torn).at(-1)));
    }
  },

  models() {
    const shapes = [{ effect: 'early' }, { effect: 'late' }, {}, { unknown: 0.01 }, { swap: true }];
    table('Model', '`early`', '`late`', '`anywhere`', '1% unanswered', 'Two answers swapped');
    for (const model of ['queue', 'unordered-queue', 'stack', 'set', 'counter'].filter(chosen)) {
      const cells = shapes.map((shape, nth) => {
        const run = fencepost(
          saved(`${model}-${nth}`, makeCollectionHistory(model, { ops: 100_000, ...shape }, seed)),
          '--model',
          model,
        );
        expectVerdict(`${model} ${JSON.stringify(shape)}`, run.lines[0]?.verdict, shape.swap ? 'violation' : 'pass');
        return whole(run);
      });
      row(`\`${model}\``, ...cells);
    }
  },

  async etcd() {
    const folder = flags.logs;
    if (!existsSync(folder)) return console.log('\nThe etcd logs are left out: name their folder with --logs.');
    const names = readdirSync(folder);
    const converted = [];
    for (const name of names) converted.push(saved(name, eventsOf(await readHistory(join(folder, name)))));
    const our = fencepost(...names.map((name) => join(folder, name))).lines;
    const [their, rust] = Object.keys(peers).map((name) => peer(name, 'register', ...converted).lines);
    names.forEach((name, nth) => expectVerdict(name, our[nth].verdict, their[nth].verdict));
    const [ourMs, theirMs, rustMs] = [our, their, rust].map((lines) => sum(lines.map(({ checkMs }) => checkMs)));
    const violations = our.flatMap(({ violations }) => violations);
    const short = violations.filter(
      ({ operations, explanation }) => operations.length <= 10 && !/last few|not be narrowed/.test(explanation),
    ).length;
    table(
      'Histories, in one process',
      '`checkMs`',
      'Porcupine',
      '`porcupine-rs`',
      'Explained with at most ten operations',
    );
    row(`${names.length} Jepsen logs of etcd`, ms(ourMs), ms(theirMs), ms(rustMs), `${short} of ${violations.length}`);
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
