import type { Backend, Connection } from '../../adapters/backend.ts';
import type { AdapterContext, Store } from '../../adapters/contract.ts';
import type { Launcher, Limits } from '../../adapters/custom/instance.ts';
import { Supervised } from '../../adapters/custom/supervised.ts';
import { ProxyLink } from '../../cluster/proxy/link.ts';
import type { ClientConnection, RunContext, Testbed } from '../../cluster/testbed.ts';

/** A user's adapter, ready to be started once for each client. */
export interface UserAdapter {
  launch: Launcher;
  limits: Limits;
  /** The `--set` pairs. */
  settings: Readonly<Record<string, string>>;
}

/** Stands in for our own client of a backend, and keeps the connection on which the user's is then started. */
interface Placeholder extends Store {
  connection?: Connection;
}

/** The backend as a user's adapter gets it. */
export const withoutOwnClient = (backend: Backend): Backend => ({
  ...backend,
  sizes: backend.sizesForAdapters ?? backend.sizes,
  connect: async (connection): Promise<Placeholder> => ({ connection }),
});

function contextOf({ store, link }: ClientConnection, { settings }: UserAdapter): AdapterContext {
  const { connection } = store as Placeholder;
  const dialled = connection?.endpoints.map((address) => connection.route(address)) ?? [];
  return {
    endpoints: dialled.map(({ host, port }) => `${host}:${port}`),
    routes: link instanceof ProxyLink ? link.routes() : {},
    options: { ...settings },
  };
}

/** The same testbed, with the user's adapter as every client. */
export function withAdapter(testbed: Testbed, user: UserAdapter, context: RunContext): Testbed {
  return {
    ...testbed,
    async connect(client) {
      context.progress(`starting the adapter for client c${client}`);
      const connection = await testbed.connect(client);
      const log = (text: string): void => context.log(`c${client}-adapter`, text);
      const adapter = new Supervised(user.launch, contextOf(connection, user), user.limits, log);
      const store = await adapter.start(context.interrupted).catch(async (error: unknown) => {
        await connection.close();
        throw error;
      });
      const close = () => adapter.close().then(() => connection.close());
      const { pause, malfunction, tallies } = adapter;
      return { store, link: connection.link, pause, malfunction, tallies, close };
    },
  };
}
