import type { Backend, Recipe } from '../../adapters/backend.ts';
import { clientThrough } from '../client-connection.ts';
import { resolveAllow } from '../client-host/allow.ts';
import { realClock } from '../clock.ts';
import type { StartupContext, Host } from './host.ts';
import { LiveCluster, type Log } from './cluster.ts';
import { LogTails } from './log-tails.ts';
import { prepareNodes } from './node-data.ts';
import type { Testbed } from '../testbed.ts';

export interface Launch extends StartupContext {
  host: Host;
  backend: Backend;
  options: unknown;
  nodes: number;
  /** Whether a fault will move the servers' clocks, which must be prepared when they start. */
  movableClocks?: boolean;
  /** The values of `--allow`. */
  allow?: readonly string[];
  log: Log;
  interrupted: AbortSignal;
}

/** Starts a backend's real cluster on a host. */
export async function launch({
  host,
  backend,
  options,
  nodes,
  movableClocks,
  allow = [],
  log,
  ...context
}: Launch): Promise<Testbed> {
  const recipe = backend.recipe(options, nodes);
  const timing = backend.timing(options, nodes);
  const allowed = await Promise.all(allow.map(resolveAllow));
  const machines = await host.open(recipe, nodes, context);
  // The version is asked for only once, so a busy machine gets more time than a client would.
  const version: Recipe['version'] = (connection) => recipe.version({ ...connection, timeoutMs: 10_000 }, machines);
  const cluster = new LiveCluster(machines, { ...recipe, version }, timing, {
    allowed,
    note(text) {
      context.note?.(text);
      // A program that calls `run()` hears no notes.
      log('clients', `${text}\n`);
    },
  });
  const tails = new LogTails(log);
  try {
    await prepareNodes(machines, recipe, tails.log, context.interrupted);
    const server = await cluster.start(tails.log, context.interrupted);
    const doubt = await recipe.checkLeader?.(machines);
    if (doubt) context.note?.(doubt);
    const why = movableClocks && (await cluster.enableClockJumps(context.interrupted));
    if (why) context.note?.(`the clocks of the servers cannot be moved: ${why}`);
    return {
      host: host.name,
      server,
      adapterOptions: await recipe.adapterOptions?.(machines),
      timing,
      servers: cluster,
      probe: recipe.probe?.bind(recipe, machines),
      async connect(client, timeoutMs = timing.timeoutMs) {
        const opened = await cluster.connect(client);
        return clientThrough({ ...opened, connection: { ...opened.connection, timeoutMs } }, backend, options);
      },
      time: (work) => work(realClock()),
      close: () => cluster.close(),
    };
  } catch (error) {
    await cluster.close();
    throw context.interrupted.aborted ? error : tails.explain(error as Error);
  }
}
