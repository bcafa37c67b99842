import { randomBytes } from 'node:crypto';
import type { Timing } from '../../adapters/backend.ts';
import type { Clock } from '../../nemesis/clock.ts';
import type { ClientHandle } from '../../nemesis/cluster.ts';
import type { Mark } from '../../nemesis/nemesis.ts';
import { Tripwire } from '../../nemesis/trigger.ts';
import { HistoryWriter, savePlan, saveRecord } from '../../results/run-folder.ts';
import type { RunSetup } from '../../results/run-record.ts';
import type { Stage, Workload } from '../../workloads/workload.ts';
import { equip } from './equip.ts';
import { orMalfunction } from '../malfunction.ts';
import type { Plan } from '../plan.ts';
import { RecordedClient } from './client.ts';
import { Recorder } from './recorder.ts';
import type { Seat, Testbed } from '../testbed.ts';

/** A run about to be made: one workload, and the folder for it. */
export interface Assignment {
  workload: Workload;
  options: unknown;
  setup: RunSetup;
  plan: Plan;
  /** The testbed's, with the workload's own TTL. */
  timing: Timing;
  dir: string;
}

/** An operation may take several requests, a new connection's among them. */
const requestsPerOperation = 8;

/** One workload's clients, and the history that they write. */
export class RecordedRun {
  readonly assignment: Assignment;
  readonly seats: readonly Seat[];
  readonly setup: RunSetup;
  readonly recorder: Recorder;
  readonly history: HistoryWriter;
  readonly tripwire = new Tripwire();
  readonly handles: ClientHandle[];
  /** The guarantees that the adapter has no methods for. */
  readonly unsupported: string[];
  readonly landed: Record<string, number> = {};
  /** What went wrong with the run itself, as opposed to the store. */
  readonly mishaps: string[] = [];
  elapsedMs = 0;
  readonly #stage: Omit<Stage, 'healed' | 'hurried'>;

  constructor(assignment: Assignment, seats: readonly Seat[], testbed: Testbed, clock: Clock) {
    const { redact = (message) => message } = testbed;
    const { workload, setup, dir, timing } = assignment;
    const prefix = `${testbed.prefix ?? 'fencepost/'}${randomBytes(6).toString('hex')}/`;
    const equipped = seats.map(({ store }) => equip(store, prefix, () => clock.now()));
    this.assignment = assignment;
    this.seats = seats;
    this.setup = { ...setup, ...(workload.takesLeases && { leases: equipped[0].leases }) };
    this.unsupported = workload.unsupported(equipped[0].store);
    saveRecord(dir, this.setup);
    savePlan(dir, assignment.plan);

    this.history = new HistoryWriter(dir);
    this.recorder = new Recorder(clock, (line) => this.history.write(line));
    const recording = {
      recorder: this.recorder,
      tripwire: this.tripwire,
      clock,
      clients: seats.length,
      patienceMs: requestsPerOperation * timing.timeoutMs,
      scrub: (message: string) => redact(message.replaceAll(prefix, '')),
    };
    const clients = equipped.map(({ store }, id) => new RecordedClient(id, store, recording));
    this.handles = clients.map((client, id) => ({
      name: client.name,
      get actor() {
        return client.actor;
      },
      link: seats[id].link,
      pause: () => client.pause(seats[id].pause?.()),
    }));
    this.#stage = { clients, clock, timing, bug: setup.bug, recoveryMs: timing.ttlMs + timing.failoverMs };
  }

  mark({ f, ...mark }: Mark): void {
    const value = f === 'stop' ? { ...mark, recoveryMs: this.#stage.recoveryMs } : mark;
    this.recorder.record({ process: 'nemesis', type: 'info', f, value });
    if ('landed' in mark && mark.landed) this.landed[mark.fault] = (this.landed[mark.fault] ?? 0) + 1;
  }

  async work(healed: AbortSignal, hurried: AbortSignal): Promise<void> {
    const { workload, options, plan } = this.assignment;
    try {
      [healed, hurried] = [healed, hurried].map((signal) => orMalfunction(signal, this.seats));
      await workload.run(plan.workload, { ...this.#stage, healed, hurried }, options);
    } finally {
      this.elapsedMs = this.#stage.clock.now();
      this.history.close();
    }
  }
}
