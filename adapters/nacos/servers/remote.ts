import { mask } from '../../../secrets/mask.ts';
import { spell } from '../../address.ts';
import type { Address, Connection, RemoteCluster, RunKeys } from '../../backend.ts';
import { type ConfigApi, configApi } from '../config-api.ts';
import { toDataId } from '../data-id.ts';
import { session } from '../session.ts';
import { version } from './status.ts';

/** Works through one node, and names it in a failure. */
async function through<Result>(
  cluster: Connection,
  address: Address,
  namespace: string,
  work: (api: ConfigApi) => Promise<Result>,
): Promise<Result> {
  const node = session(cluster, address);
  try {
    return await work(await configApi(node, namespace));
  } catch (error) {
    throw new Error(
      `${spell(address)}: ${mask((error as Error).message)
        .replace(/\s+/g, ' ')
        .slice(0, 200)}`,
    );
  } finally {
    node.close();
  }
}

/** Nacos has no cluster id, so this writes a config through one node and looks for it through all. */
export async function inspect(cluster: Connection, namespace: string, prefix: string): Promise<RemoteCluster> {
  const [first] = cluster.endpoints;
  const probe = toDataId(`${prefix}probe`);
  await through(cluster, first, namespace, (api) => api.publish(probe, 'probe'));
  try {
    for (const address of cluster.endpoints) {
      const found = await through(cluster, address, namespace, (api) => api.read(probe));
      if (found === null) throw new Error(`${spell(address)} does not hold what was written to ${spell(first)}`);
    }
  } finally {
    await through(cluster, first, namespace, (api) => api.remove(probe));
  }
  return { version: await version(cluster).catch(() => 'Nacos') };
}

export async function removeKeys(cluster: Connection, namespace: string, { prefix, id }: RunKeys): Promise<number> {
  async function removeAll(api: ConfigApi): Promise<number> {
    const found = await api.list(id ? `*${id}` : toDataId(prefix));
    for (const { dataId } of found) await api.remove(dataId);
    return found.length;
  }
  const attempt = (address: Address) => through(cluster, address, namespace, removeAll);
  const [first, ...others] = cluster.endpoints;
  return others.reduce((removal, address) => removal.catch(() => attempt(address)), attempt(first));
}
