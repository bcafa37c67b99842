// What docs/conformance.md has a table for. Each entry of `runs` is the flags of one `fencepost run`.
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

export const stores = [
  { id: 'etcd-3.4', title: 'etcd 3.4', runs: ['--backend etcd'] },
  { id: 'etcd-3.6', title: 'etcd 3.6', environment: etcd36, runs: ['--backend etcd'] },
  { id: 'redis', title: 'Redis alone', runs: ['--backend redis --nodes 1'] },
  { id: 'redis-sentinel', title: 'Redis with Sentinel', runs: ['--backend redis'] },
  { id: 'redis-wait', title: 'Redis with Sentinel and WAIT', runs: ['--backend redis --set wait=1'] },
  { id: 'redlock', title: 'Redis as Redlock', runs: ['--backend redis --set lock=redlock'] },
  { id: 'nacos-2', title: 'Nacos 2, one node', environment: nacos('2'), runs: ['--backend nacos'] },
  {
    id: 'nacos-2-cached',
    title: 'Nacos 2, one node, with the cached reads that its clients use',
    environment: nacos('2'),
    runs: ['--backend nacos --set reads=cached'],
  },
  { id: 'nacos-3', title: 'Nacos 3, one node', environment: nacos('3'), runs: ['--backend nacos'] },
  {
    id: 'nacos-2-cluster',
    title: 'Nacos 2, three nodes',
    environment: nacos('2'),
    runs: ['--backend nacos --nodes 3'],
  },
];
