import { setTimeout as sleep } from 'node:timers/promises';
import type { RunContext } from '../../cluster/testbed.ts';
import type { Malfunction } from '../checked.ts';
import type { ConnectedClient } from '../connected-client.ts';
import type { Program } from './program.ts';

/** A copy that exits so often without winning a free lock will not start. */
const mostExits = 3;
const lookEveryMs = 20;

/** One copy that campaigns for a key which is its alone. */
class LoneCopy {
  won = false;
  readonly exits: string[] = [];
  readonly began = performance.now();
  /** When it first sent something to the store. */
  runningSince = Infinity;
  readonly #client: ConnectedClient;
  readonly #key: string;
  readonly #cancel = new AbortController();

  constructor(client: ConnectedClient, ttlMs: number) {
    this.#client = client;
    this.#key = `t${client.id}`;
    client.onProgramEvent = ({ f, value }) => {
      if (f === 'copy' && value.how) this.exits.push(value.how);
      if (f === 'copy' && value.state === 'running') this.runningSince = Math.min(this.runningSince, performance.now());
    };
    void client.store.campaign!(this.#key, `c${client.id}`, ttlMs, this.#cancel.signal).then(
      (grant) => (this.won = !!grant),
    );
  }

  async leads(): Promise<boolean> {
    return this.won && this.#client.store.leads!(this.#key, `c${this.#client.id}`);
  }
}

/**
 * Shows that a program starts and wins, and finds out whether copies on different keys can lead at the same time. Throws,
 * with the end of its output, if a copy does not win a free lock.
 */
export async function tryOut(
  program: Program,
  clients: readonly ConnectedClient[],
  leaseMs: number,
  { progress, note, interrupted }: RunContext,
): Promise<void> {
  const { path, file } = program;
  const { startupMs } = clients[0].driver.spec.limits;
  async function waitFor(done: () => boolean, deadline: () => number): Promise<boolean> {
    for (;;) {
      const failed = clients.find(({ malfunction }) => malfunction.aborted);
      if (failed) throw new Error((failed.malfunction.reason as Malfunction).message);
      if (interrupted.aborted) throw new Error(`${path} was interrupted while it started`);
      if (done() || performance.now() >= deadline()) return done();
      await sleep(lookEveryMs);
    }
  }

  progress(`waiting for a copy of ${path} to win`);
  const first = new LoneCopy(clients[0], leaseMs);
  // Each command has its own limit, and a program that has reached its store has done most of its starting.
  const commands = [file.prepare, file.setup, file.start].filter(Boolean).length;
  const patience = () => Math.min(first.began + commands * startupMs, first.runningSince + startupMs / 3) + leaseMs;
  await waitFor(() => first.won || first.exits.length >= mostExits, patience);
  const tookMs = performance.now() - first.began;
  if (!first.won) {
    const sign = program.missingSign();
    const problem =
      first.exits.length >= mostExits
        ? `it ${first.exits.at(-1)}, ${mostExits} times in a row, and ${sign}`
        : `${sign} in ${Math.round(tookMs / 1000)} s, although the lock was free; --set startup-ms=N allows more time`;
    throw await clients[0].errorAbout(`${path}: ${problem}`);
  }

  progress(`finding out whether ${path} obeys KEY`);
  const second = new LoneCopy(clients[1], leaseMs);
  await waitFor(
    () => second.won,
    () => second.began + 3 * tookMs + leaseMs,
  );
  program.hasOneLock = !(second.won && (await first.leads()));
  await waitFor(
    () => program.unmatched().length === 0,
    () => first.began + tookMs + leaseMs,
  );
  for (const problem of program.unmatched()) note(`so far ${problem}`);
  await Promise.all(clients.map((client) => client.leave()));
}
