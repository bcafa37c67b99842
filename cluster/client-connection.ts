import type { Backend, Connection } from '../adapters/backend.ts';
import type { ProxyLink } from './proxy/link.ts';
import type { ClientConnection } from './testbed.ts';

/** Puts the backend's own client on an open proxy link. */
export async function clientThrough(
  opened: { link: ProxyLink; connection: Connection; close(): void },
  backend: Backend,
  options: unknown,
): Promise<ClientConnection> {
  const { link, connection } = opened;
  const store = await backend.connect(connection, options);
  const endpoints = connection.endpoints.map((address) => connection.route(address));
  return {
    store,
    link,
    addresses: { endpoints: endpoints.map(({ host, port }) => `${host}:${port}`), routes: link.routes() },
    async close() {
      await store.close?.();
      opened.close();
    },
  };
}
