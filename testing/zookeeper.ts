import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { needs } from './needs.ts';

const version = '3.9.6';
const home = fileURLToPath(new URL(`../.cache/zookeeper-${version}`, import.meta.url));

/** The release for tests of an ensemble. Debian's 3.8.0 can stall and lose writes in a failover: see docs/results/stores.md. */
export const zookeeperRelease = {
  version,
  home,
  flags: ['--set', `zookeeper-home=${home}`],
  needed: needs(`scripts/fetch-zookeeper.sh ${version}`, existsSync(`${home}/lib`)),
};
