// What docs/results/conformance.md has a table for. Each entry of `runs` is the flags of one `fencepost run`.
import { execFileSync } from 'node:child_process';
import { delimiter } from 'node:path';

const nacos = (line) => () => ({
  NACOS_HOME: execFileSync('scripts/fetch-nacos.sh', [line], { encoding: 'utf8' }).trim(),
});

function etcd36() {
  const folder = process.env.ETCD_3_6;
  if (!folder) throw new Error('set ETCD_3_6 to the folder that holds the etcd 3.6 binary');
  return { PATH: `${folder}${delimiter}${process.env.PATH}` };
}

const protocol = (backend, name) => `--backend ${backend} --workload ${name} --nemesis partition,pause`;

export const stores = [
  { id: 'etcd-3.4', title: 'etcd 3.4', runs: ['--backend etcd'] },
  { id: 'etcd-3.6', title: 'etcd 3.6', environment: etcd36, runs: ['--backend etcd'] },
  { id: 'redis', title: 'Redis alone', runs: ['--backend redis --nodes 1'] },
  {
    id: 'redis-sentinel',
    title: 'Redis with Sentinel',
    note: 'A failover breaks `no-invented-changes` only if it undoes the write that created a key, so `watch` has up to five more runs under `partition`.',
    runs: ['--backend redis', '--backend redis --workload watch --nemesis partition --runs 5'],
  },
  {
    id: 'redis-wait',
    title: 'Redis with Sentinel and WAIT',
    note: 'A write that `WAIT` confirmed can be lost. With `wait=2`, both replicas copy a primary that restarts on empty data before the sentinels miss it, and two owners then get the same token (`rising-tokens`): `fencepost run --backend redis --scenario examples/backends/redis-wait-data-loss.yaml --seed 1`.',
    runs: ['--backend redis --set wait=1'],
  },
  {
    id: 'redis-wait-overlap',
    title: 'Redis with Sentinel and WAIT, under overlapping faults and lost data',
    note: 'Under `kill+pause` timing decides, so one run may hold where another loses a write.',
    runs: [
      '--backend redis --set wait=1 --workload cas --nemesis kill+pause --duration 40 --clients 3',
      '--backend redis --set wait=1 --workload cas --nemesis outage --clients 3',
      '--backend redis --set wait=2 --workload cas --nemesis data-loss --clients 3',
    ],
  },
  {
    id: 'redlock',
    title: 'Redis as Redlock',
    note: "Fencepost's own elector needs a compare-and-set, so `election` does not run here. [The libraries](libraries.md#redlock) have elections on Redlock.",
    runs: ['--backend redis --set lock=redlock'],
  },
  { id: 'nacos-2', title: 'Nacos 2, one node', environment: nacos('2'), runs: ['--backend nacos'] },
  {
    id: 'nacos-2-cached',
    title: 'Nacos 2, one node, with the cached reads that its clients use',
    environment: nacos('2'),
    runs: ['--backend nacos --set reads=cached'],
  },
  {
    id: 'nacos-3',
    title: 'Nacos 3, one node',
    note: 'Very rarely, [a watch reports a delete that never was](stores.md#what-nacos-does), which one run is unlikely to show.',
    environment: nacos('3'),
    runs: ['--backend nacos'],
  },
  {
    id: 'nacos-2-cluster',
    title: 'Nacos 2, three nodes',
    environment: nacos('2'),
    runs: ['--backend nacos --nodes 3 --nemesis partition --duration 30'],
  },
  {
    id: 'nacos-java',
    title: 'Nacos 2 through its official Java client',
    note: 'This is [the Java example](../../examples/nacos-java), on `nacos-client` with `publishConfigCas`.',
    environment() {
      execFileSync('mvn', ['--batch-mode', '--quiet', '--file', 'examples/nacos-java/pom.xml', 'package']);
      return nacos('2')();
    },
    runs: [
      '--backend nacos --adapter-command examples/nacos-java/adapter.sh --nemesis lost-reply,client-pause --clients 3',
    ],
  },
  {
    id: 'protocols-etcd',
    title: 'Protocols on etcd',
    note: "These are the five [protocols](../../protocols/README.md), then EventMesh's rules as published, and one [bug](../../protocols/README.md#planted-bugs).",
    runs: [
      ...['assignment', 'deploy-failover', 'view-barrier', 'discovery', 'standby-lock'].map((name) =>
        protocol('etcd', name),
      ),
      `${protocol('etcd', 'assignment')} --set rules=as-published`,
      '--backend etcd --workload assignment --bug read-then-write --nemesis client-pause',
    ],
  },
  { id: 'protocols-redis', title: 'Assignment on Redis with Sentinel', runs: [protocol('redis', 'assignment')] },
  {
    id: 'protocols-nacos',
    title: 'Assignment on Nacos 2',
    environment: nacos('2'),
    runs: [
      '--backend nacos --workload assignment --nemesis pause,client-shutdown',
      '--backend nacos --workload assignment --nemesis pause,client-shutdown --bug empty-tombstone',
    ],
  },
];
