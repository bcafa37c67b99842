import { randomBytes } from 'node:crypto';
import type { Timing } from '../../../adapters/backend.ts';
import type { Clock } from '../../../nemesis/clock.ts';
import type { ClientHandle } from '../../../nemesis/cluster.ts';
import type { Mark } from '../../../nemesis/nemesis.ts';
import { Tripwire } from '../../../nemesis/trigger.ts';
import { HistoryWriter, savePlan, saveRecord } from '../../../results/store/run-folder.ts';
import type { RunSetup } from '../../../results/store/run-record.ts';
import type { WorkloadContext, Workload } from '../../../workloads/workload.ts';
import { equip } from './equip.ts';
import { orMalfunction } from '../malfunction.ts';
import type { Plan } from '../plan.ts';
import { RecordedClient } from './client.ts';
import { Recorder } from './recorder.ts';
import type { ClientConnection, Testbed } from '../../../cluster/testbed.ts';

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
  readonly connections: readonly ClientConnection[];
  readonly setup: RunSetup;
  readonly recorder: Recorder;
  readonly history: HistoryWriter;
  readonly tripwire = new Tripwire();
  readonly handles: ClientHandle[];
  /** The guarantees that the adapter has no methods for. */
  readonly unsupported: string[];
  readonly landed: Record<string, number> = {};
  /** What went wrong with the run itself, as opposed to the store. */
  readonly runErrors: string[] = [];
  elapsedMs = 0;
  readonly #context: Omit<WorkloadContext, 'healed' | 'hurried'>;

  constructor(assignment: Assignment, connections: readonly ClientConnection[], testbed: Testbed, clock: Clock) {
    const { redact = (message) => message } = testbed;
    const { workload, setup, dir, timing } = assignment;
    const prefix = `${testbed.prefix ?? 'fencepost/'}${randomBytes(6).toString('hex')}/`;
    const equipped = connections.map(({ store }) => equip(store, prefix, () => clock.now()));
    this.assignment = assignment;
    this.connections = connections;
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
      clients: connections.length,
      patienceMs: requestsPerOperation * timing.timeoutMs,
      scrub: (message: string) => redact(message.replaceAll(prefix, '')),
    };
    const clients = equipped.map(({ store }, id) => new RecordedClient(id, store, recording));
    this.handles = clients.map((client, id) => ({
      name: client.name,
      get actor() {
        return client.actor;
      },
      link: connections[id].link,
      pause: () => client.pause(connections[id].pause?.()),
    }));
    this.#context = { clients, clock, timing, bug: setup.bug, recoveryMs: timing.ttlMs + timing.failoverMs };
  }

  mark({ f, ...mark }: Mark): void {
    const value = f === 'stop' ? { ...mark, recoveryMs: this.#context.recoveryMs } : mark;
    this.recorder.record({ process: 'nemesis', type: 'info', f, value });
    if ('landed' in mark && mark.landed) this.landed[mark.fault] = (this.landed[mark.fault] ?? 0) + 1;
  }

  async work(healed: AbortSignal, hurried: AbortSignal): Promise<void> {
    const { workload, options, plan } = this.assignment;
    try {
      [healed, hurried] = [healed, hurried].map((signal) => orMalfunction(signal, this.connections));
      await workload.run(plan.workload, { ...this.#context, healed, hurried }, options);
    } finally {
      this.elapsedMs = this.#context.clock.now();
      this.history.close();
    }
  }
}
