// Writes saved/ with a build of commit 5e34558: node compatibility/record.mjs PATH/dist/bin/fencepost.js
// Never give it a later build, which would make the tests compare that build with itself.
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaNode } from 'execa';

const release = resolve(process.argv[2]);
const saved = fileURLToPath(new URL('saved', import.meta.url));
const out = mkdtempSync(join(tmpdir(), 'fencepost-record-'));

async function answer(args) {
  const { exitCode, stdout, stderr } = await execaNode(release, [...args, '--json'], { cwd: saved, reject: false });
  if (exitCode === 2) throw new Error(stderr);
  const lines = stdout.split('\n').map((line) => JSON.parse(line, (name, value) => (name === 'dir' ? '' : value)));
  return { exitCode, lines };
}

const filesIn = (folder) => readdirSync(join(saved, folder), { recursive: true }).map((file) => join(folder, file));

const scenario = `workload: ownership
clients: 2
set: { keys: 1 }
faults:
  - { fault: partition, on: n1, after: 500ms, hold: 1ttl }
  - { fault: client-pause, when: { f: acquire }, hold: 2ttl }
`;
const known = `accept:
  - { workload: cas, fault: partition, guarantee: linearizable, anomaly: stale-read, reason: We ask for such reads. }
`;
const small = '--clients 3 --set think=100';
const stale = `--workload cas --nemesis partition --duration 3 ${small} --set reads=serializable`;
const requests = {
  single: [`--workload cas --nemesis partition,kill --duration 3 ${small}`],
  accepted: [`${stale} --expect known.yaml`],
  shards: [1, 2].map((shard) => `--shard ${shard}/2 --nemesis partition --duration 2 ${small}`),
  shrunk: ['--workload deploy-failover --bug redeploy-throws --set tasks=4'],
  scenario: ['--scenario scenario.yaml'],
};

rmSync(saved, { recursive: true, force: true });
mkdirSync(saved);
writeFileSync(join(saved, 'scenario.yaml'), scenario);
writeFileSync(join(saved, 'known.yaml'), known);

const { stdout: listing } = await execaNode(release, ['list']);
const answers = { list: (await answer(['list'])).lines[0], listing, folders: {} };
for (const [name, commands] of Object.entries(requests)) {
  for (const flags of commands) await answer(['run', ...flags.split(' '), '--seed', '1', '--out', name]);
  rmSync(join(saved, name, 'latest'));
  for (const file of filesIn(name)) {
    if (['report.html', 'junit.xml'].includes(basename(file))) rmSync(join(saved, file));
  }
  const runs = filesIn(name)
    .filter((file) => basename(file) === 'run.json' && !file.includes('original'))
    .map((file) => join(file, '..'))
    .sort();
  const replays = {};
  for (const run of runs) replays[run] = await answer(['replay', run, '--out', out]);
  answers.folders[name] = {
    check: await answer(['check', ...runs]),
    report: await answer(['report', name, '--out', out]),
    replays,
  };
}
writeFileSync(join(saved, 'answers.json'), `${JSON.stringify(answers, null, 1)}\n`);
rmSync(out, { recursive: true });
