import { setTimeout as sleep } from 'node:timers/promises';
import type { RunContext } from '../../cluster/testbed.ts';
import type { Malfunction } from '../checked.ts';
import type { ConnectedClient } from '../connected-client.ts';
import type { Program } from './program.ts';

/** Two must win, and one may be a standby. */
export const copiesTriedOut = 3;
/** A copy that exits so often without winning a free lock will not start. */
const mostExits = 3;
const lookEveryMs = 20;

/** One copy that campaigns for a key which is its alone. */
class LoneCopy {
  wonAt = Infinity;
  /** When it first sent something to the store. */
  runningSince = Infinity;
  readonly exits: string[] = [];
  readonly #key: string;

  constructor(
    readonly client: ConnectedClient,
    ttlMs: number,
  ) {
    this.#key = `t${client.id}`;
    client.onProgramEvent = ({ f, value }) => {
      if (f === 'copy' && value.how) this.exits.push(value.how);
      if (f === 'copy' && value.state === 'running') this.runningSince = Math.min(this.runningSince, performance.now());
    };
    void client.store.campaign!(this.#key, `c${client.id}`, ttlMs, new AbortController().signal).then((grant) => {
      if (grant) this.wonAt = performance.now();
    });
  }

  async leads(): Promise<boolean> {
    return this.wonAt < Infinity && this.client.store.leads!(this.#key, `c${this.client.id}`);
  }
}

/**
 * Shows that a program starts and wins, and finds out whether copies on different keys can lead at the same time. Throws,
 * with the end of its output, if no copy wins a free lock.
 */
export async function tryOut(
  program: Program,
  clients: readonly ConnectedClient[],
  leaseMs: number,
  { progress, note, interrupted }: RunContext,
): Promise<void> {
  const { path, file } = program;
  const { startupMs } = clients[0].driver.spec.limits;
  async function waitFor(done: () => boolean | Promise<boolean>, deadline: () => number): Promise<boolean> {
    for (;;) {
      const failed = clients.find(({ malfunction }) => malfunction.aborted);
      if (failed) throw new Error((failed.malfunction.reason as Malfunction).message);
      if (interrupted.aborted) throw new Error(`${path} was interrupted while it started`);
      if (await done()) return true;
      if (performance.now() >= deadline()) return false;
      await sleep(lookEveryMs);
    }
  }

  progress(`waiting for a copy of ${path} to win`);
  const began = performance.now();
  const copies = clients.map((client) => new LoneCopy(client, leaseMs));
  const wonAt = () => Math.min(...copies.map((copy) => copy.wonAt));
  const keepsExiting = ({ exits }: LoneCopy) => exits.length >= mostExits;
  // Each command has its own limit, and a program that has reached its store has done most of its starting.
  const commands = [file.prepare, file.setup, file.start].filter(Boolean).length;
  const patience = () => Math.min(began + commands * startupMs, copies[0].runningSince + startupMs / 3) + leaseMs;
  await waitFor(() => wonAt() < Infinity || copies.every(keepsExiting), patience);
  if (wonAt() === Infinity) {
    const [first, sign] = [copies[0], program.missingSign()];
    const problem = keepsExiting(first)
      ? `it ${first.exits.at(-1)} again and again, and ${sign}`
      : `${sign} in ${Math.round((performance.now() - began) / 1000)} s, although the lock was free; --set startup-ms=N allows more time`;
    throw await first.client.errorAbout(`${path}: ${problem}`);
  }

  progress(`finding out whether ${path} obeys KEY`);
  const twoLead = async () => (await Promise.all(copies.map((copy) => copy.leads()))).filter(Boolean).length >= 2;
  program.hasOneLock = !(await waitFor(twoLead, () => wonAt() + 2 * (wonAt() - began) + leaseMs));
  await waitFor(
    () => program.unmatched().length === 0,
    () => wonAt() + leaseMs,
  );
  for (const problem of program.unmatched()) note(`so far ${problem}`);
  await Promise.all(clients.map((client) => client.leave()));
}
