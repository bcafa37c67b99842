import { spell } from '../adapters/address.ts';
import type { Backend, Connection } from '../adapters/backend.ts';
import type { ClientHost } from './client-host/host.ts';
import type { ProxyLink } from './proxy/link.ts';
import type { ClientConnection } from './testbed.ts';

export interface OpenLink {
  link: ProxyLink;
  host: ClientHost;
  connection: Connection;
  close(): void;
}

/** Puts the backend's own client on an open proxy link. */
export async function clientThrough(opened: OpenLink, backend: Backend, options: unknown): Promise<ClientConnection> {
  const { link, host, connection } = opened;
  const store = await backend.connect(connection, options);
  const endpoints = connection.endpoints.map((address) => spell(connection.route(address)));
  return {
    store,
    link,
    host,
    addresses: { endpoints, routes: link.routes() },
    async close() {
      await store.close?.();
      await host.close();
      opened.close();
    },
  };
}
