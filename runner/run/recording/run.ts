import { setMaxListeners } from 'node:events';
import type { Timing } from '../../../adapters/backend.ts';
import type { Event } from '../../../checker/history/history.ts';
import type { Clock } from '../../../nemesis/clock.ts';
import type { ClientHandle } from '../../../nemesis/cluster.ts';
import type { Mark } from '../../../nemesis/nemesis.ts';
import { Triggers } from '../../../nemesis/trigger.ts';
import { HistoryWriter } from '../../../results/store/run-folder.ts';
import type { RunSetup } from '../../../results/store/run-record.ts';
import { mask } from '../../../secrets/mask.ts';
import type { RunControl } from '../../../workloads/control.ts';
import type { Workload, WorkloadContext } from '../../../workloads/workload.ts';
import type { ConnectedClient } from '../../../clients/connected-client.ts';
import type { RunConnections } from '../connections.ts';
import type { Plan } from '../plan.ts';
import { RecordedClient, type Recording } from './client.ts';
import { Recorder } from './recorder.ts';
import { RunnerStalls } from './runner-stalls.ts';
import { StarvationWatch } from './starvation.ts';
import { probeStore } from './store-stalls.ts';

/** A run about to be made: one workload, and the folder for it. */
export interface PlannedRun {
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
/** Of a run of episodes, whatever the user says. */
const mostGroups = 1000;

function handleOf(client: RecordedClient, connected: ConnectedClient): ClientHandle {
  return {
    name: client.name,
    get actor() {
      const { actor } = client;
      return actor && { jumpClock: (byMs: number) => connected.jumpClock(byMs), ...actor };
    },
    link: connected.link,
    pause: () => connected.pause(),
  };
}

/** One workload's clients, and the history that they write. */
export class RecordedRun {
  readonly planned: PlannedRun;
  readonly connections: readonly ConnectedClient[];
  readonly setup: RunSetup;
  readonly recorder: Recorder;
  readonly history: HistoryWriter;
  readonly triggers = new Triggers();
  readonly landed: Record<string, number> = {};
  /** What went wrong with the run itself, as opposed to the store. */
  readonly runErrors: string[] = [];
  elapsedMs = 0;
  interrupted = false;
  /** What a workload that directs its own run says of how far it has come. */
  progress: string | undefined;
  onEvent: ((event: Event) => void) | undefined;
  readonly #clients: RecordedClient[] = [];
  readonly #recording: Recording;
  /** Aborts when the rest of the run would be in vain. */
  readonly #failed = new AbortController();
  readonly #context: Omit<WorkloadContext, 'healed' | 'stopNow' | 'control'>;
  readonly #connected: RunConnections;
  #starvation: StarvationWatch | undefined;
  #runnerStalls: RunnerStalls | undefined;
  #storeStalls: ReturnType<typeof probeStore> | undefined;

  constructor(planned: PlannedRun, connected: RunConnections, clock: Clock) {
    const { workload, setup, dir, timing } = planned;
    const { all: connections, leases, lacks, prefix } = (this.#connected = connected);
    this.planned = planned;
    this.connections = connections;
    this.setup = { ...setup, ...(workload.clients?.takeLeases && { leases }) };
    if (lacks.pause)
      this.setup.remarks = [...(setup.remarks ?? []), `Clients were not paused or crashed: ${lacks.pause}.`];

    this.history = new HistoryWriter(dir);
    this.recorder = new Recorder(clock, (line, event) => {
      this.history.write(line);
      this.#starvation?.recorded(event);
      this.onEvent?.(event);
    });
    this.#recording = {
      recorder: this.recorder,
      triggers: this.triggers,
      clock,
      clients: connections.length,
      groups: workload.episodes ? mostGroups : 1,
      patienceMs: requestsPerOperation * timing.timeoutMs,
      scrub: (message: string) => mask(prefix.scrub(message)),
      beforeEvent: () => this.#runnerStalls?.check(),
    };
    this.#context = {
      clients: this.#adopt(connections),
      clock,
      timing,
      bug: setup.bug,
      recoveryMs: timing.ttlMs + timing.failoverMs,
    };
  }

  /** The guarantees that need a method which some client lacks. */
  get unsupported(): string[] {
    return this.planned.workload.unsupported(this.#connected.stores[0]);
  }

  mark({ f, ...mark }: Mark): void {
    const value = f === 'stop' ? { ...mark, recoveryMs: this.#context.recoveryMs } : mark;
    this.recorder.record({ process: 'nemesis', type: 'info', f, value });
    if ('landed' in mark && mark.landed) this.landed[mark.fault] = (this.landed[mark.fault] ?? 0) + 1;
    this.#connected.faults.mark(f);
  }

  /** A client, as the faults with these triggers may strike it from now on. */
  handleOf(id: number, triggers = this.triggers): ClientHandle {
    this.#clients[id].triggers = triggers;
    return handleOf(this.#clients[id], this.connections[id]);
  }

  async startGroup(): Promise<RecordedClient[]> {
    return this.#adopt(await this.#connected.startMore());
  }

  /** Records the stalls that are not over yet, of the runner, the store and these clients. */
  recordOpenStalls(names: readonly string[]): void {
    this.#runnerStalls?.check();
    this.#storeStalls?.check();
    for (const { id, name } of this.#clients) if (names.includes(name)) this.connections[id].reportStall();
  }

  fail(reason: string): void {
    this.runErrors.push(reason);
    this.#failed.abort();
  }

  async work(healed: AbortSignal, stopNow: AbortSignal, control: RunControl): Promise<void> {
    const { workload, options, plan } = this.planned;
    const { recordsStalls, lacks } = this.#connected;
    const measure = recordsStalls ? () => this.#measureStalls() : () => this.#measureRecovery(healed);
    // A workload without faults has no recovery to judge.
    const stopMeasuring = lacks['measure-stalls'] || workload.faults === false ? undefined : measure();
    try {
      [healed, stopNow] = [healed, stopNow].map((signal) => AbortSignal.any([signal, this.#failed.signal]));
      setMaxListeners(0, healed, stopNow);
      await workload.run(plan.steps, { ...this.#context, healed, stopNow, control }, options);
    } finally {
      for (const client of this.#clients) client.abandonElector?.();
      stopMeasuring?.();
      this.elapsedMs = this.#context.clock.now();
      this.history.close();
    }
  }

  #adopt(group: readonly ConnectedClient[]): RecordedClient[] {
    return group.map((connected) => {
      const { id, malfunction } = connected;
      const client = new RecordedClient(connected, this.#connected.stores[id] ?? connected.store, this.#recording);
      connected.onStall = (ms) => this.#runnerStalls && client.logStall('client', ms);
      connected.onProgramEvent = (event) => this.#runnerStalls && client.logProgram(event);
      if (malfunction.aborted) this.#failed.abort();
      malfunction.addEventListener('abort', () => this.#failed.abort());
      return (this.#clients[id] = client);
    });
  }

  /** An election's judge allows for each stall. Other judges hear only of a recovery that stalls may have slowed. */
  #measureRecovery(healed: AbortSignal): () => void {
    const watch = (this.#starvation = new StarvationWatch(this.#context.clock));
    const began = (): void => watch.finalRoundBegan();
    healed.addEventListener('abort', began);
    return () => {
      healed.removeEventListener('abort', began);
      const description = watch.stop(this.#context.recoveryMs);
      if (description === undefined) return;
      this.runErrors.push(description);
      // To a judge this is a fault that never heals, so it leaves the recovery unjudged.
      this.mark({ f: 'start', id: -1, fault: 'starvation', effect: 'servers', description, targets: [] });
    };
  }

  /** Records the stalls of the runner, the store and the clients' processes, until the function that it returns is called. */
  #measureStalls(): () => void {
    const stalled = (of: 'runner' | 'store', ms: number): void => this.#clients[0].logStall(of, ms);
    const runner = (this.#runnerStalls = new RunnerStalls((ms) => stalled('runner', ms)));
    const probe = this.#connected.storeProbe;
    this.#storeStalls = probe && probeStore(probe, this.#context.clock, (ms) => stalled('store', ms));
    return () => {
      this.#storeStalls?.stop();
      runner.stop();
      this.#runnerStalls = undefined;
    };
  }
}
