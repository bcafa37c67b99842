import type { Connection } from '../../backend.ts';
import { configApi, group, tenantOf } from '../config-api.ts';
import { json } from '../http.ts';
import { type NacosSession, session } from '../session.ts';

interface Member {
  extendInfo: {
    version: string;
    raftMetaData?: { metaDataMap: { nacos_config?: { leader?: string; term?: number } } };
  };
}

/** Puts a question to every node. */
function ask<Answer>(cluster: Connection, question: (node: NacosSession) => Promise<Answer>): Promise<Answer>[] {
  return cluster.endpoints.map((address) => {
    const node = session(cluster, address);
    return question(node).finally(() => node.close());
  });
}

const get = async <Body>(node: NacosSession, path: string) => json<Body>(await node.send({ method: 'GET', path }));

async function member(node: NacosSession): Promise<Member> {
  const path = (await node.line()) === 3 ? '/v3/admin/core/cluster/node/self' : '/v1/core/cluster/self';
  return (await get<{ data: Member }>(node, path)).data;
}

/** A read of the database needs a leader, and the user's rights. Nacos's own readiness check needs neither. */
export async function ready(cluster: Connection, namespace: string): Promise<void> {
  await Promise.all(ask(cluster, async (node) => (await configApi(node, namespace)).read('ready')));
}

/** Without the v1 API the SDK would take every 404 for an absent key, and the run would blame Nacos for it. */
export async function requireV1(cluster: Connection, namespace: string): Promise<void> {
  const form = { dataId: 'absent', group, tenant: tenantOf(namespace) };
  const [{ status, body }] = await Promise.all(
    ask(cluster, (node) => node.send({ method: 'GET', path: '/v1/cs/configs', form })),
  );
  if (status === 410 || (status === 404 && !body.includes('config data not exist'))) {
    throw new Error('--set client=sdk needs the v1 API, which this Nacos does not serve; 3.2 no longer has it');
  }
}

export async function leader(cluster: Connection): Promise<string | undefined> {
  if (cluster.endpoints.length === 1) return cluster.endpoints[0].host;
  const members = await Promise.allSettled(ask(cluster, member));
  // A node that is cut off still names the leader of an earlier term.
  const [latest] = members
    .flatMap((one) => (one.status === 'fulfilled' && one.value.extendInfo.raftMetaData?.metaDataMap.nacos_config) || [])
    .filter((view) => view.leader)
    .sort((a, b) => (b.term ?? 0) - (a.term ?? 0));
  return latest?.leader?.replace(/:\d+$/, '');
}

export async function version(cluster: Connection): Promise<string> {
  const number = await Promise.any(
    ask(cluster, async (node) => {
      if ((await node.line()) === 3) {
        return (await get<{ data: { version: string } }>(node, '/v3/admin/core/state')).data.version;
      }
      // Anyone may ask the console. A build without one tells only those who may see its members.
      return get<{ version: string }>(node, '/v1/console/server/state').then(
        (state) => state.version,
        async () => (await member(node)).extendInfo.version,
      );
    }),
  );
  return `Nacos ${number}`;
}
