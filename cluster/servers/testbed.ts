import type { Backend } from '../../adapters/backend.ts';
import { realClock } from '../clock.ts';
import type { Audience, Host } from './host.ts';
import { LiveCluster, type Log } from './cluster.ts';
import type { Testbed } from '../testbed.ts';

export interface Launch extends Audience {
  host: Host;
  backend: Backend;
  options: unknown;
  nodes: number;
  log: Log;
  interrupted: AbortSignal;
}

/** Starts a backend's real cluster on a host. */
export async function launch({ host, backend, options, nodes, log, ...audience }: Launch): Promise<Testbed> {
  const recipe = backend.recipe(options, nodes);
  const timing = backend.timing(options, nodes);
  const cluster = new LiveCluster(await host.open(recipe, nodes, audience), recipe, timing);
  try {
    return {
      host: host.name,
      server: await cluster.start(log, audience.interrupted),
      timing,
      servers: cluster,
      async connect(client) {
        const way = await cluster.connect(client);
        const store = await backend.connect(way.connection, options);
        const close = async (): Promise<void> => {
          await store.close?.();
          way.close();
        };
        return { store, link: way.link, close };
      },
      time: (work) => work(realClock()),
      close: () => cluster.close(),
    };
  } catch (error) {
    await cluster.close();
    throw error;
  }
}
