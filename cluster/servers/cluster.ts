import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection, Node, Recipe, Timing } from '../../adapters/backend.ts';
import type { Heal, Route, Servers } from '../../nemesis/cluster.ts';
import { rotated } from '../../nemesis/fault.ts';
import { dropPackets } from './firewall.ts';
import type { Machines, ServerProcess } from './host.ts';
import { ProxyLink } from '../proxy/link.ts';

const pollMs = 100;

/** Takes what a server prints. `name` is such as `n1-etcd`. */
export type Log = (name: string, text: string) => void;

/** `Promise.all` that fails only once all have ended, so that no server appears after the cleaning up. */
async function allDone<Result>(steps: Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}

/** Real servers on a host's machines, and the faults that strike them. */
export class LiveCluster implements Servers {
  readonly nodes: readonly string[];
  readonly #machines: Machines;
  readonly #recipe: Recipe;
  readonly #timing: Timing;
  readonly #processes = new Map<string, ServerProcess[]>();
  /** Every client's link, with the node that the client stays with. */
  readonly #homes = new Map<ProxyLink, string>();
  /** Our own way in, which no fault touches. */
  #control!: Awaited<ReturnType<LiveCluster['connect']>>;
  /** Says which server ended by itself, once one has. */
  #death: string | undefined;
  /** Whether a server has been started and the cluster is not yet ready. */
  #booting = true;

  constructor(machines: Machines, recipe: Recipe, timing: Timing) {
    this.nodes = machines.nodes.map(({ name }) => name);
    this.#machines = machines;
    this.#recipe = recipe;
    this.#timing = timing;
  }

  /** Starts every server, waits until the cluster serves, and answers its version. */
  async start(log: Log, interrupted: AbortSignal): Promise<string> {
    this.#control = await this.connect(0);
    this.#homes.delete(this.#control.link);
    await allDone(this.#machines.nodes.map((node) => this.#startNode(node, log)));
    const amiss = await this.#awaitReady(this.#recipe.startupMs, interrupted);
    if (amiss !== undefined) throw new Error(`the cluster did not start: ${amiss}`);
    return this.#recipe.version(this.#control.connection);
  }

  /** Opens a client's link. Clients are spread over the nodes in turn. */
  async connect(client: number): Promise<{ link: ProxyLink; connection: Connection; close(): void }> {
    const { nodes } = this.#machines;
    const home = client % nodes.length;
    const ports = this.#recipe.ports;
    const link = new ProxyLink((address) => this.#machines.dial(address));
    for (const { host } of nodes) await link.serve(host, ports);
    this.#homes.set(link, nodes[home].name);
    const connection: Connection = {
      endpoints: rotated(nodes, home).map(({ host }) => ({ host, port: ports[0] })),
      route: (address) => link.route(address),
      timeoutMs: this.#timing.timeoutMs,
    };
    const close = (): void => {
      this.#homes.delete(link);
      link.close();
    };
    return { link, connection, close };
  }

  /** Asks more than once, since a fault that misses the leader for one slow answer tests much less. */
  async leader(attempts = 3): Promise<string | undefined> {
    const node = this.#nodeAt(await this.#recipe.leader(this.#control.connection));
    return node ?? (attempts > 1 ? this.leader(attempts - 1) : undefined);
  }

  async block(routes: readonly Route[]): Promise<Heal> {
    const heals = [await dropPackets(this.#machines, routes)];
    for (const [link, home] of this.#homes) {
      const lost = routes.filter((route) => route.includes(home)).map(([from, to]) => (from === home ? to : from));
      heals.push(link.cut((host) => lost.some((node) => node === this.#nodeAt(host))));
    }
    return async () => (await Promise.all(heals.map((heal) => heal()))).includes(true);
  }

  async pause(node: string): Promise<Heal> {
    const paused = await this.#each(node, (process) => process.pause());
    return async () => {
      await this.#each(node, (process) => process.resume());
      return paused.every(Boolean);
    };
  }

  async kill(node: string): Promise<Heal> {
    const killed = await this.#each(node, (process) => process.kill());
    return async () => {
      this.#booting = true;
      await this.#each(node, (process) => process.restart());
      // The time that a server takes to boot is part of the fault, and not of the recovery from it.
      await this.#awaitReady(this.#recipe.startupMs);
      return killed.every(Boolean);
    };
  }

  async settle(signal: AbortSignal): Promise<void> {
    await this.#awaitReady(this.#timing.failoverMs, signal);
  }

  async close(): Promise<void> {
    this.#control?.close();
    await this.#machines.close();
  }

  async #startNode(node: Node, log: Log): Promise<void> {
    const servers = this.#recipe.servers(node, this.#machines.nodes, this.#machines.directory(node));
    const starting = servers.map((server) => {
      let tail = '';
      /** A JVM that fails to start says why, and then much else. */
      let cause: string | undefined;
      let restarts = server.restartsAtBoot ?? 0;
      const started: Promise<ServerProcess> = this.#machines.start(node, server, {
        output(text) {
          tail = (tail + text).slice(-1000);
          cause = text.match(/^Caused by: .*/gm)?.at(-1) ?? cause;
          log(`${node.name}-${server.name}`, text);
        },
        died: (how) => {
          if (this.#booting && restarts-- > 0) {
            started.then((process) => process.restart()).catch((error: Error) => (this.#death ??= error.message));
            return;
          }
          const lastWords = ((this.#booting && cause) || tail.trim().split('\n').at(-1))?.slice(0, 200);
          this.#death ??= `${server.name} on ${node.name} ${how}${lastWords ? ` after printing "${lastWords}"` : ''}`;
        },
      });
      return started;
    });
    this.#processes.set(node.name, await allDone(starting));
  }

  /** Answers what is still amiss when the time is up. Throws if a server has died, since waiting cannot mend that. */
  async #awaitReady(withinMs: number, signal?: AbortSignal): Promise<string | undefined> {
    const deadline = performance.now() + withinMs;
    for (;;) {
      const amiss = await this.#recipe.ready(this.#control.connection).then(
        () => undefined,
        (error: Error) => error.message,
      );
      if (this.#death !== undefined) throw new Error(this.#death);
      if (amiss === undefined) {
        this.#booting = false;
        return undefined;
      }
      if (signal?.aborted) return 'it was interrupted';
      if (performance.now() > deadline) return `after ${withinMs / 1000} s, ${amiss}`;
      await sleep(pollMs);
    }
  }

  #each<Result>(node: string, action: (process: ServerProcess) => Promise<Result>): Promise<Result[]> {
    return Promise.all(this.#processes.get(node)?.map(action) ?? []);
  }

  #nodeAt(host: string | undefined): string | undefined {
    return this.#machines.nodes.find((node) => node.host === host)?.name;
  }
}
