// SeaTunnel's deploys across a change of master. The master that holds a lease deploys a job's tasks in turn, and
// stores DEPLOYING before each call to the worker and RUNNING after it. Its successor resumes from those states.
import fc from 'fast-check';
import { z } from 'zod';
import { deployFailover as judge } from './judge.ts';
import type { OwnedLease } from '../../workloads/lease-operations.ts';
import { methodsOf, won } from '../../workloads/operations.ts';
import type { Completion } from '../../workloads/client.ts';
import type { Actor } from '../runtime/actor.ts';
import { ActorLease } from '../runtime/lease.ts';
import { protocol, scan, timers } from '../runtime/protocol.ts';
import type { Participants } from '../runtime/participants.ts';

const options = timers.extend({
  tasks: z.coerce.number().int().min(2).max(200).default(40).describe('how many tasks the job has'),
});

const bugs = ['redeploy-throws', 'redeploy-duplicates'] as const;

const statesPrefix = '/st/tasks/';

/** The worker runs inside the runner, where no fault reaches it. Each message to it or from it takes a few ms. */
class TaskWorker {
  readonly #participants: Participants;
  readonly #bug: (typeof bugs)[number] | undefined;
  readonly #tasks = new Map<string, 'running' | 'done'>();

  constructor(participants: Participants, bug: (typeof bugs)[number] | undefined) {
    this.#participants = participants;
    this.#bug = bug;
  }

  deploy(task: string): Promise<Completion> {
    return this.#roundTrip(() => {
      if (this.#tasks.has(task) && this.#bug === 'redeploy-throws') return { type: 'fail' };
      if (!this.#tasks.has(task) || this.#bug === 'redeploy-duplicates') this.#start(task);
      return { type: 'ok' };
    });
  }

  /** Says which of these tasks it does not have. */
  ask(tasks: readonly string[]): Promise<Completion> {
    return this.#roundTrip(() => ({ type: 'ok', value: { missing: tasks.filter((task) => !this.#tasks.has(task)) } }));
  }

  /** Whether it has reported all of these as done. */
  finished(tasks: readonly string[]): boolean {
    return tasks.every((task) => this.#tasks.get(task) === 'done');
  }

  #start(task: string): void {
    const log = (f: string) => this.#participants.context.clients[0].log({ f, key: task, value: { node: 'worker' } });
    this.#tasks.set(task, 'running');
    log('start');
    this.#participants.after(this.#participants.ttlMs / 2, () => {
      this.#tasks.set(task, 'done');
      log('output');
    });
  }

  async #roundTrip(answer: () => Completion): Promise<Completion> {
    const travel = () => this.#participants.context.clock.sleep(Math.min(5, this.#participants.ttlMs / 500));
    await travel();
    const completion = answer();
    await travel();
    return completion;
  }
}

interface DeployJob {
  participants: Participants;
  worker: TaskWorker;
  tasks: readonly string[];
  /** The delay after each task, in hundredths of the TTL. They spread the job over the faults. */
  delays: readonly number[];
  finished: boolean;
}

/** What a master does from when it gets the lease until it loses it. */
class MasterTerm {
  readonly #actor: Actor;
  readonly #job: DeployJob;
  readonly #holdsLease: () => boolean;

  constructor(actor: Actor, job: DeployJob, holdsLease: () => boolean) {
    this.#actor = actor;
    this.#job = job;
    this.#holdsLease = holdsLease;
  }

  async serve(): Promise<void> {
    const [actor, job] = [this.#actor, this.#job];
    actor.log('active', 'job');
    let states = await this.#states();
    if (!states) return;
    const stored = [...states.keys()];
    const { value } = await actor.direct.call({ f: 'ask', key: 'job', value: {} }, () => job.worker.ask(stored));
    if (!this.#holdsLease()) return;
    const [lost] = (value as { missing?: string[] }).missing ?? [];
    if (lost) actor.log('restore', lost);

    for (const [at, task] of job.tasks.entries()) {
      if (states.get(task) === 'RUNNING') continue;
      while (!(await this.#deploy(task, states.get(task)))) {
        await actor.sleep(actor.ttlMs / 10);
        states = await this.#states();
        if (!states) return;
      }
      if (job.participants.context.healed.aborted) job.participants.markUnstable();
      else await actor.sleep((actor.ttlMs * job.delays[at]) / 100);
    }
    while (!job.worker.finished(job.tasks)) await actor.sleep(actor.ttlMs / 10);
    if (!this.#holdsLease() || job.finished) return;
    job.finished = true;
    actor.log('status', 'job', { status: 'FINISHED' });
  }

  /** Returns `undefined` once the term is over. */
  async #states(): Promise<Map<string, string> | undefined> {
    while (this.#holdsLease()) {
      const states = await scan(this.#actor, statesPrefix);
      if (states && this.#holdsLease()) return states;
      await this.#actor.sleep(this.#actor.ttlMs / 10);
    }
    return undefined;
  }

  /** Returns whether the task is on the worker, and stored as RUNNING. */
  async #deploy(task: string, state: string | undefined): Promise<boolean> {
    const actor = this.#actor;
    if (state === 'RUNNING') return true;
    if (state === undefined && !(await this.#store(task, null, 'DEPLOYING'))) return false;
    if (!this.#holdsLease()) return false;
    const request = { f: 'deploy', key: task, value: { again: state !== undefined } };
    const { type } = await actor.direct.call(request, () => this.#job.worker.deploy(task));
    if (type === 'fail') {
      actor.log('status', 'job', { status: 'FAILING' });
      actor.log('restore', task);
    }
    return this.#store(task, 'DEPLOYING', 'RUNNING');
  }

  async #store(task: string, expected: string | null, state: string): Promise<boolean> {
    if (!this.#holdsLease()) return false;
    const { type } = await this.#actor.call({ f: 'store', key: task, value: { state } }, async () =>
      won(await methodsOf(this.#actor).tryAcquire(statesPrefix + task, expected, state)),
    );
    return type === 'ok';
  }
}

export const deployFailover = protocol({
  judge,
  options,
  bugs,
  methods: ['tryAcquire', 'getWithPrefix', 'acquire', 'heartbeat', 'release'],
  clients: { count: { usual: 2, least: 1, most: 5 }, takeLeases: true },
  faults: {
    needs: 'client-crash',
    // One master dies on each side of the window: before its deploy has left, and after.
    opening: [
      { fault: 'client-crash', when: { type: 'ok', f: 'store', value: { state: 'DEPLOYING' } }, hold: '0.5ttl' },
      { fault: 'client-crash', when: { type: 'invoke', f: 'deploy', value: { again: false } }, hold: '0.5ttl' },
    ],
  },
  plan: (_, { tasks }) => fc.array(fc.nat(50), { minLength: tasks, maxLength: tasks }),
  run(participants, delays, bug) {
    const tasks = delays.map((_, at) => `t${at + 1}`);
    const job = { participants, worker: new TaskWorker(participants, bug), tasks, delays, finished: false };
    participants.context.clients[0].log({ f: 'submit', key: 'job', value: { node: 'user', tasks } });
    return participants.run(
      (actor, logUp) => {
        const lease = new ActorLease(actor, participants, 'master');
        let servedGrant: OwnedLease | undefined;
        logUp();
        actor.every(actor.ttlMs / 4, actor.id / participants.context.clients.length, async () => {
          await lease.poll();
          const grant = lease.held();
          if (!grant || grant === servedGrant) return;
          servedGrant = grant;
          actor.spawn(() => new MasterTerm(actor, job, () => lease.held() === grant).serve());
        });
        actor.onShutdown = () => lease.release();
      },
      () => participants.settle(() => job.finished),
    );
  },
});
