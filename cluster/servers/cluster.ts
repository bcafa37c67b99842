import { setTimeout as sleep } from 'node:timers/promises';
import { ConstantBackoff, handleWhen, handleWhenResult, retry } from 'cockatiel';
import { allDone } from '../../adapters/all-done.ts';
import type { Connection, Node, Recipe, Timing } from '../../adapters/backend.ts';
import { type Heal, healAll, type NodeRoute, type Servers } from '../../nemesis/cluster.ts';
import { cut } from '../../nemesis/faults/client-cut.ts';
import { rotated } from '../../nemesis/fault.ts';
import { mask } from '../../secrets/mask.ts';
import type { OpenLink } from '../client-connection.ts';
import { forbidHosts } from '../client-host/this-process.ts';
import type { ProxyLink } from '../proxy/link.ts';
import { type ClientPolicy, leadsOffMachine, linkClient } from './client-link.ts';
import { ServerClocks } from './fault-clocks.ts';
import { watchForWrites } from './fault-data.ts';
import { dropPackets } from './firewall.ts';
import type { Machines, ServerProcess } from './host.ts';
import { copyData, resetData } from './node-data.ts';

const pollMs = 100;

/** Takes what a server prints. `name` is such as `n1-etcd`. */
export type Log = (name: string, text: string) => void;

/** Real servers on a host's machines, and the faults that can be injected into them. */
export class LiveCluster implements Servers {
  readonly nodes: readonly string[];
  clocks: ServerClocks | undefined;
  readonly #machines: Machines;
  readonly #recipe: Recipe;
  readonly #timing: Timing;
  readonly #clients: ClientPolicy;
  readonly #permitHosts: () => void;
  readonly #processes = new Map<string, ServerProcess[]>();
  /** For each node, whether it has written to its folder since it first started. */
  readonly #hasWritten = new Map<string, () => Promise<boolean>>();
  /** Every client's link, with the node that the client stays with. */
  readonly #homes = new Map<ProxyLink, string>();
  /** Our own connection, which no fault touches. */
  #control!: OpenLink;
  /** Says which server ended by itself, once one has. */
  #death: string | undefined;
  /** Whether a server has been started and the cluster is not yet ready. */
  #booting = true;
  /** How many partitions, pauses and kills are in force. The cluster cannot be ready while there is one. */
  #disruptions = 0;

  constructor(machines: Machines, recipe: Recipe, timing: Timing, clients: ClientPolicy = { allowed: [], note() {} }) {
    this.nodes = machines.nodes.map(({ name }) => name);
    this.#machines = machines;
    this.#recipe = recipe;
    this.#timing = timing;
    this.#clients = clients;
    this.#permitHosts = forbidHosts(leadsOffMachine(machines, recipe) ? machines.nodes.map(({ host }) => host) : []);
  }

  /** Starts every server, waits until the cluster serves, and returns its version. */
  async start(log: Log, interrupted: AbortSignal): Promise<string> {
    this.#control = await this.connect(0);
    this.#homes.delete(this.#control.link);
    await allDone(this.#machines.nodes.map((node) => this.#startNode(node, log)));
    const problem = await this.#awaitReady(this.#recipe.startupMs, interrupted);
    if (problem !== undefined) throw new Error(`the cluster did not start: ${problem}`);
    return this.#recipe.version(this.#control.connection, this.#machines);
  }

  /**
   * Starts the servers afresh with libfaketime, so that `clocks` can move their wall clocks. Call it before any client
   * connects. If that does not work, it leaves them running with true clocks, and returns why.
   */
  async enableClockJumps(interrupted: AbortSignal): Promise<string | undefined> {
    this.clocks = await ServerClocks.find(this.#machines);
    if (!this.clocks) return 'libfaketime is not installed where they run';
    const problem = await this.#startAfresh(interrupted).catch((error: Error) => error.message);
    const effect = problem === undefined ? await this.#effectOf(this.clocks) : undefined;
    if (effect === 'heeded') return undefined;
    this.clocks = undefined;
    if (effect === 'ignored')
      return 'they do not read the time through the C library, which is what libfaketime changes';
    const stillWrong = await this.#startAfresh(interrupted);
    if (stillWrong !== undefined) throw new Error(`the cluster did not start: ${stillWrong}`);
    return effect === 'broken'
      ? "this libfaketime breaks Python's time.sleep; install 0.9.11 or later"
      : `they do not start with libfaketime (${problem})`;
  }

  /** Opens a client's link. Clients are spread over the nodes in turn. */
  async connect(client: number): Promise<OpenLink> {
    const { nodes } = this.#machines;
    const home = client % (this.#recipe.homeNodes ?? nodes.length);
    const { link, host } = await linkClient(this.#machines, this.#recipe, client, this.#clients);
    this.#homes.set(link, nodes[home].name);
    const connection: Connection = {
      endpoints: rotated(nodes, home).map((node) => ({ host: node.host, port: this.#recipe.ports[0] })),
      route: (address) => link.route(address),
      timeoutMs: this.#timing.timeoutMs,
    };
    const close = (): void => {
      this.#homes.delete(link);
      link.close();
    };
    return { link, host, connection, close };
  }

  /** Asks more than once, since a fault that misses the leader for one slow answer tests much less. */
  leader(): Promise<string | undefined> {
    return retry(
      handleWhenResult((node) => node === undefined),
      { maxAttempts: 2 },
    ).execute(async () => this.#nodeAt(await this.#recipe.leader(this.#control.connection, this.#machines)));
  }

  async block(routes: readonly NodeRoute[]): Promise<Heal> {
    const heals = [await dropPackets(this.#machines, routes)];
    for (const [link, home] of this.#homes) {
      const lost = routes.filter((route) => route.includes(home)).map(([from, to]) => (from === home ? to : from));
      const isLost = (host: string): boolean => lost.some((node) => node === this.#nodeAt(host));
      const resets = this.#recipe.resetsAcrossPartitions && 2 * new Set(lost).size < this.nodes.length;
      heals.push(resets ? link.apply(({ host }) => (isLost(host) ? 'reset' : 0)) : cut(link, isLost));
    }
    return this.#disruptUntil(healAll(heals));
  }

  async pause(node: string): Promise<Heal> {
    await this.#each(node, (process) => process.pause());
    return this.#disruptUntil(async () => (await this.#each(node, (process) => process.resume())).every(Boolean));
  }

  async kill(node: string): Promise<Heal> {
    const killed = await this.#killNode(node);
    return this.#disruptUntil(async () => {
      await this.#restartNode(node);
      await this.#awaitBoot(node);
      return killed;
    });
  }

  restartEmpty(node: string): Promise<Heal> {
    return this.#restartOn(node, () => resetData(this.#machines, this.#named(node)), this.#hasWritten.get(node)!);
  }

  async copyData(name: string): Promise<() => Promise<Heal>> {
    const node = this.#named(name);
    // The copy of a paused server is what a crash would have left. That of a running one might be unreadable.
    const resume = await this.pause(name);
    const restore = await copyData(this.#machines, node);
    const hasWritten = await watchForWrites(this.#machines, node, 'copy');
    await resume();
    return () => this.#restartOn(name, restore, hasWritten);
  }

  async settle(signal: AbortSignal): Promise<void> {
    await this.#awaitReady(this.#timing.failoverMs, signal);
  }

  async close(): Promise<void> {
    this.#control?.close();
    await this.#machines.close().finally(this.#permitHosts);
  }

  #disruptUntil(heal: Heal): Heal {
    this.#disruptions++;
    return () => {
      this.#disruptions--;
      return heal();
    };
  }

  async #restartOn(node: string, replaceData: () => Promise<void>, hasWritten: () => Promise<boolean>): Promise<Heal> {
    const landed = (await this.#killNode(node)) && (await hasWritten());
    await replaceData();
    await this.clocks?.rewrite(this.#named(node));
    await this.#restartNode(node);
    return async () => {
      await this.#awaitBoot(node);
      return landed;
    };
  }

  /** Where the server's process cannot be examined, it gets a jump of no length, a request and a moment to read its clock. */
  async #effectOf(clocks: ServerClocks): Promise<'heeded' | 'ignored' | 'broken'> {
    const effect = await clocks.effectOnServer(this.#recipe.ports[0]);
    if (effect) return effect;
    const heal = await clocks.jump(this.nodes[0], 0);
    await sleep(5 * pollMs);
    await this.#checkReady().catch(() => {});
    return (await heal()) ? 'heeded' : 'ignored';
  }

  async #startAfresh(interrupted: AbortSignal): Promise<string | undefined> {
    await allDone(this.nodes.map((node) => this.#killNode(node)));
    this.#death = undefined;
    await allDone(this.#machines.nodes.map((node) => resetData(this.#machines, node)));
    await allDone(this.nodes.map((node) => this.#restartNode(node)));
    return this.#awaitReady(this.#recipe.startupMs, interrupted);
  }

  async #killNode(node: string): Promise<boolean> {
    return (await this.#each(node, (process) => process.kill())).every(Boolean);
  }

  async #restartNode(node: string): Promise<void> {
    this.#booting = true;
    await this.#each(node, (process) => process.restart(this.clocks?.environment(this.#named(node))));
  }

  async #startNode(node: Node, log: Log): Promise<void> {
    this.#hasWritten.set(node.name, await watchForWrites(this.#machines, node, 'start'));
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
            started
              .then((process) => process.restart(this.clocks?.environment(node)))
              .catch((error: Error) => (this.#death ??= error.message));
            return;
          }
          const lastWords = mask((this.#booting && cause) || tail.trim().split('\n').at(-1)!).slice(0, 200);
          this.#death ??= `${server.name} on ${node.name} ${how}${lastWords ? ` after printing "${lastWords}"` : ''}`;
        },
      });
      return started;
    });
    this.#processes.set(node.name, await allDone(starting));
  }

  /**
   * The time that a server takes to boot is part of the fault, and not of the recovery from it. While another fault
   * keeps the cluster from being ready, the node counts as booted once it accepts a connection.
   */
  async #awaitBoot(name: string): Promise<void> {
    const address = { host: this.#named(name).host, port: this.#recipe.ports[0] };
    await this.#retry(this.#recipe.startupMs, undefined, async () => {
      if (this.#disruptions === 0) await this.#checkReady();
      else (await this.#machines.dial(address)).on('error', () => {}).destroy();
    });
  }

  #awaitReady(withinMs: number, signal: AbortSignal): Promise<string | undefined> {
    return this.#retry(withinMs, signal, () => this.#checkReady());
  }

  async #checkReady(): Promise<void> {
    await this.#recipe.ready(this.#control.connection, this.#machines);
    this.#booting = false;
  }

  /** Returns why `check` still fails when the time is up. Throws if a server has died, since waiting cannot mend that. */
  async #retry(withinMs: number, signal: AbortSignal | undefined, check: () => Promise<void>) {
    const deadline = performance.now() + withinMs;
    const mayPassYet = () => this.#death === undefined && !signal?.aborted && performance.now() <= deadline;
    const problem = await retry(handleWhen(mayPassYet), { backoff: new ConstantBackoff(pollMs) })
      .execute(check)
      .catch((error: Error) =>
        signal?.aborted ? 'it was interrupted' : `after ${withinMs / 1000} s, ${error.message}`,
      );
    if (this.#death !== undefined) throw new Error(this.#death);
    return problem ?? undefined;
  }

  #each<Result>(node: string, action: (process: ServerProcess) => Promise<Result>): Promise<Result[]> {
    return Promise.all(this.#processes.get(node)?.map(action) ?? []);
  }

  #named(name: string): Node {
    return this.#machines.nodes.find((node) => node.name === name)!;
  }

  #nodeAt(host: string | undefined): string | undefined {
    return this.#machines.nodes.find((node) => node.host === host)?.name;
  }
}
