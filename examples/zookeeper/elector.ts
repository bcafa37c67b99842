// fencepost run --backend zookeeper --adapter examples/zookeeper/elector.ts --workload election
import { promisify } from 'node:util';
import type { AdapterFactory } from 'fencepost';
import zookeeper, { type Exception, type Stat } from 'node-zookeeper-client';
import { sessionElector } from '../backends/session-elector.ts';

/** The leader holds an ephemeral node, and the id of the transaction that made it is the token. */
const adapter: AdapterFactory = ({ endpoints, options: { user = '', password } }) =>
  sessionElector((key, _owner, ttlMs) => {
    const path = `/${encodeURIComponent(key)}`;
    const client = zookeeper.createClient(endpoints[0], { sessionTimeout: ttlMs, spinDelay: 100 });
    if (password) client.addAuthInfo('digest', Buffer.from(`${user}:${password}`));
    client.connect();

    async function ourNode(): Promise<Stat | undefined> {
      const stat = await promisify<string, Stat | null>(client.exists.bind(client))(path);
      return stat && client.getSessionId().equals(stat.ephemeralOwner) ? stat : undefined;
    }

    return {
      async tryLock() {
        const error = await new Promise((done) => client.create(path, zookeeper.CreateMode.EPHEMERAL, done));
        if (!error) return (await ourNode())!.czxid.readBigInt64BE();
        if ((error as Exception).code !== zookeeper.Exception.NODE_EXISTS) throw error;
        return undefined;
      },
      // A server that is cut off still answers reads. A transaction proves that the ensemble knows the session.
      async renew() {
        const transaction = client.transaction().check('/');
        await promisify(transaction.commit.bind(transaction))();
        return (await ourNode()) !== undefined;
      },
      // A client that is closed during its handshake misreads the server's answer, and throws.
      async close() {
        if (client.getState() === zookeeper.State.SYNC_CONNECTED) client.close();
        else client.once('connected', () => client.close());
      },
    };
  });

export default adapter;
