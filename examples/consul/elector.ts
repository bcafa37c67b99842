// fencepost run --backend consul --adapter examples/consul/elector.ts --workload election --set takeover-ms=4000
import Consul from 'consul';
import type { AdapterFactory } from 'fencepost';
import { sessionElector } from '../backends/session-elector.ts';

/** The leader's session holds a key, and the index of that write is the token. */
const adapter: AdapterFactory = ({ endpoints, options }) => {
  const [host, port] = endpoints[0].split(':');
  const consul = new Consul({ host, port: Number(port), defaults: { consistent: true, token: options.password } });
  return sessionElector((key, owner, ttlMs) => {
    // Without health checks only the TTL ends a session, so the leader's own clock makes the lock delay needless.
    const created = consul.session.create({ ttl: `${ttlMs}ms`, lockdelay: '1ms', checks: [] });
    const renewed = async () => (await consul.session.renew((await created).ID))[0].ID;
    async function ourEntry(session: string) {
      const entry = (await consul.kv.get(key)) as { Session?: string; ModifyIndex: number } | undefined;
      return entry?.Session === session ? entry : undefined;
    }
    return {
      async tryLock() {
        const session = await renewed();
        if (!(await consul.kv.set({ key, value: owner, acquire: session }))) return undefined;
        return (await ourEntry(session))?.ModifyIndex;
      },
      renew: async () => (await ourEntry(await renewed())) !== undefined,
      close: async () => consul.session.destroy((await created).ID),
    };
  });
};

export default adapter;
