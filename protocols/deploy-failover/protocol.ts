// SeaTunnel's deploys across a change of master. The master that holds a lease deploys a job's tasks in turn, and
// stores DEPLOYING before each call to the worker and RUNNING after it. Its successor resumes from those states.
import fc from 'fast-check';
import { z } from 'zod';
import { deployFailover as judge } from './judge.ts';
import type { Grant } from '../../workloads/lease-operations.ts';
import { methodsOf, won } from '../../workloads/operations.ts';
import type { Completion } from '../../workloads/client.ts';
import type { Actor } from '../runtime/actor.ts';
import { Lease } from '../runtime/lease.ts';
import { protocol, scan, timers } from '../runtime/protocol.ts';
import type { Participants } from '../runtime/participants.ts';

const options = timers.extend({
  tasks: z.coerce.number().int().min(2).max(200).default(40).describe('how many tasks the job has'),
});

const bugs = ['redeploy-throws', 'redeploy-duplicates'] as const;

const statesPrefix = '/st/tasks/';

/** It lives in the runner, where no fault reaches it, and a message takes a moment each way. */
class Worker {
  readonly #participants: Participants;
  readonly #bug: (typeof bugs)[number] | undefined;
  readonly #tasks = new Map<string, 'running' | 'done'>();

  constructor(participants: Participants, bug: (typeof bugs)[number] | undefined) {
    this.#participants = participants;
    this.#bug = bug;
  }

  deploy(task: string): Promise<Completion> {
    return this.#reach(() => {
      if (this.#tasks.has(task) && this.#bug === 'redeploy-throws') return { type: 'fail' };
      if (!this.#tasks.has(task) || this.#bug === 'redeploy-duplicates') this.#start(task);
      return { type: 'ok' };
    });
  }

  /** Says which of these tasks it does not have. */
  ask(tasks: readonly string[]): Promise<Completion> {
    return this.#reach(() => ({ type: 'ok', value: { missing: tasks.filter((task) => !this.#tasks.has(task)) } }));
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

  async #reach(answer: () => Completion): Promise<Completion> {
    const travel = () => this.#participants.context.clock.sleep(Math.min(5, this.#participants.ttlMs / 500));
    await travel();
    const completion = answer();
    await travel();
    return completion;
  }
}

interface Job {
  participants: Participants;
  worker: Worker;
  tasks: readonly string[];
  /** The rest after each task, in hundredths of the TTL. They spread the job over the faults. */
  rests: readonly number[];
  finished: boolean;
}

/** A master's time in office. */
class Term {
  readonly #actor: Actor;
  readonly #job: Job;
  readonly #lasts: () => boolean;

  constructor(actor: Actor, job: Job, lasts: () => boolean) {
    this.#actor = actor;
    this.#job = job;
    this.#lasts = lasts;
  }

  async serve(): Promise<void> {
    const [actor, job] = [this.#actor, this.#job];
    actor.log('active', 'job');
    let states = await this.#states();
    if (!states) return;
    const stored = [...states.keys()];
    const { value } = await actor.direct.call({ f: 'ask', key: 'job', value: {} }, () => job.worker.ask(stored));
    if (!this.#lasts()) return;
    const [lost] = (value as { missing?: string[] }).missing ?? [];
    if (lost) actor.log('restore', lost);

    for (const [at, task] of job.tasks.entries()) {
      if (states.get(task) === 'RUNNING') continue;
      while (!(await this.#deploy(task, states.get(task)))) {
        await actor.sleep(actor.ttlMs / 10);
        states = await this.#states();
        if (!states) return;
      }
      if (job.participants.context.healed.aborted) job.participants.disturb();
      else await actor.sleep((actor.ttlMs * job.rests[at]) / 100);
    }
    while (!job.worker.finished(job.tasks)) await actor.sleep(actor.ttlMs / 10);
    if (!this.#lasts() || job.finished) return;
    job.finished = true;
    actor.log('status', 'job', { status: 'FINISHED' });
  }

  /** Answers nothing once the term is over. */
  async #states(): Promise<Map<string, string> | undefined> {
    while (this.#lasts()) {
      const states = await scan(this.#actor, statesPrefix);
      if (states && this.#lasts()) return states;
      await this.#actor.sleep(this.#actor.ttlMs / 10);
    }
    return undefined;
  }

  /** Answers whether the task is on the worker, and stored as RUNNING. */
  async #deploy(task: string, state: string | undefined): Promise<boolean> {
    const actor = this.#actor;
    if (state === 'RUNNING') return true;
    if (state === undefined && !(await this.#store(task, null, 'DEPLOYING'))) return false;
    if (!this.#lasts()) return false;
    const request = { f: 'deploy', key: task, value: { again: state !== undefined } };
    const { type } = await actor.direct.call(request, () => this.#job.worker.deploy(task));
    if (type === 'fail') {
      actor.log('status', 'job', { status: 'FAILING' });
      actor.log('restore', task);
    }
    return this.#store(task, 'DEPLOYING', 'RUNNING');
  }

  async #store(task: string, expected: string | null, state: string): Promise<boolean> {
    if (!this.#lasts()) return false;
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
  takesLeases: true,
  actors: {
    clients: { usual: 2, least: 1, most: 5 },
    needs: 'client-crash',
    // One master dies on each side of the window: before its deploy has left, and after.
    opening: [
      { fault: 'client-crash', when: { type: 'ok', f: 'store', value: { state: 'DEPLOYING' } }, hold: { ttls: 0.5 } },
      { fault: 'client-crash', when: { type: 'invoke', f: 'deploy', value: { again: false } }, hold: { ttls: 0.5 } },
    ],
  },
  plan: (_, { tasks }) => fc.array(fc.nat(50), { minLength: tasks, maxLength: tasks }),
  perform(participants, rests, bug) {
    const tasks = rests.map((_, at) => `t${at + 1}`);
    const job = { participants, worker: new Worker(participants, bug), tasks, rests, finished: false };
    participants.context.clients[0].log({ f: 'submit', key: 'job', value: { node: 'user', tasks } });
    return participants.perform(
      (actor, up) => {
        const lease = new Lease(actor, participants, 'master');
        let office: Grant | undefined;
        up();
        actor.every(actor.ttlMs / 4, actor.id / participants.context.clients.length, async () => {
          await lease.poll();
          const grant = lease.held();
          if (!grant || grant === office) return;
          office = grant;
          actor.spawn(() => new Term(actor, job, () => lease.held() === grant).serve());
        });
        actor.farewell = () => lease.release();
      },
      () => participants.settle(() => job.finished),
    );
  },
});
