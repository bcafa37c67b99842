// The servers that the survey fetches, because the system has none that will do.
import { join } from 'node:path';
import { execa } from 'execa';

const fetched = async (script, version) => (await execa(join(import.meta.dirname, '..', script), [version])).stdout;

/** The arguments and the environment with which a library's results are measured. */
export async function serverOf({ run: { backend } }, part) {
  if (backend === 'nacos') return { args: [], env: { NACOS_HOME: await fetched('fetch-nacos.sh', '3') } };
  // Debian's ZooKeeper can lose writes in a failover, for which no library is to blame. A bug's command runs as it is shown.
  if (backend === 'zookeeper' && part !== 'bugs')
    return { args: ['--set', `zookeeper-home=${await fetched('fetch-zookeeper.sh', '3.9.6')}`] };
  return { args: [] };
}
