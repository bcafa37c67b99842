import type { Arbitrary } from 'fast-check';
import type { z } from 'zod';
import type { Timing } from '../adapters/backend.ts';
import type { ElectorFactory, Store } from '../adapters/contract.ts';
import type { History } from '../checker/history/history.ts';
import type { Judge, Judgement, Violation } from '../checker/judgement.ts';
import type { ChosenFault } from '../nemesis/choose.ts';
import type { Clock } from '../nemesis/clock.ts';
import type { Ability } from '../nemesis/fault.ts';
import type { PlannedFault } from '../nemesis/schedule.ts';
import type { Client } from './client.ts';
import type { RunControl } from './control.ts';

/** What clients do, and which guarantees judge it. `Options` are its `--set` keys. */
export interface Workload<Options = unknown, Plan = unknown> {
  name: string;
  judge: Judge;
  /** An object schema that parses strings, with a default and a description for each key. */
  options: z.ZodObject & z.ZodType<Options>;
  /** The faulty variants that `--bug` selects, each with the settings of the `memory` backend that it needs to show. */
  bugs?: Readonly<Record<string, Record<string, string>>>;
  clients?: WorkloadClients<Options>;
  /** `false` for a workload that runs once through, with no faults and whatever the duration. */
  faults: WorkloadFaults | false;
  /** Present if it runs episodes. It then plays the plan's faults itself. */
  episodes?: WorkloadEpisodes<Plan>;
  /** What it leaves out is the usual. */
  pace?(options: Options, run: PaceRequest): Partial<Pace>;
  /** What the verdict must say of how it ran. */
  remarks?(options: Options): string[];
  /** The guarantees that need a method which this store lacks. If that is all of them, the workload does not run. */
  unsupported(store: Store): string[];
  /** Every random choice of a run, as plain JSON. */
  plan(clients: number, options: Options): Arbitrary<Plan>;
  /** A plan, and those with fewer operations that it shrinks to. Any plan must also suit fewer clients. */
  simpler?(plan: Plan): Arbitrary<Plan>;
  /** Works until `context.healed` aborts, makes its final round, and leaves nothing running. */
  run(plan: Plan, context: WorkloadContext, options: Options): Promise<void>;
}

export interface WorkloadClients<Options = unknown> {
  count?: { usual: number; least: number; most: number };
  /** How many of them the options keep busy, on top of the usual and the least number. */
  further?(options: Options): number;
  /** What a fault may do to them, if they are processes: a protocol's or an elector's. */
  can?: readonly Ability[];
  /** Whether they take leases, so that the verdict must say whose lease logic ran. */
  takeLeases?: boolean;
  /** Present if they are electors. It makes the elector that runs when the user gives no adapter. */
  elector?: ElectorFactory;
}

/** How a workload's faults differ from the random ones. */
export interface WorkloadFaults {
  /** Triggered faults that come before the random ones, in a run that uses their kind. */
  opening?: readonly PlannedFault[];
  /** A fault that every run with faults uses, because the protocol is about it. */
  needs?: string;
}

/** The part of a plan that a workload decides. */
export interface FaultsAndSteps<Steps> {
  faults: PlannedFault[];
  steps: Steps;
}

export interface EpisodesRequest {
  faults: readonly ChosenFault[];
  timing: Timing;
  /** `--duration`, if the user gave it. */
  budgetMs?: number;
  shard?: { index: number; count: number };
}

export interface WorkloadEpisodes<Steps = unknown> {
  /** How many clients an episode has, unless the user says. */
  clients: number;
  /** What a scenario's `steps` may say. */
  steps: z.ZodType<Steps>;
  /** The plan that tries these faults at every request. A shard's has only the faults of which it has episodes. */
  search(request: EpisodesRequest): FaultsAndSteps<Steps>;
  /** The plan that repeats a violation alone, if it happened in an episode. */
  again(violation: Violation, judgement: Judgement, history: History): FaultsAndSteps<Steps> | undefined;
}

export interface PaceRequest {
  /** The store's. */
  timing: Timing;
  time: 'real' | 'virtual';
  faults: readonly ChosenFault[];
  clients: number;
}

export interface Pace {
  /** What the workload and its faults go by. */
  timing: Timing;
  /** How long a run lasts unless the user says. */
  durationSeconds: number;
  /** About how many calls all clients make in a second. */
  callsPerSecond: number;
}

/** All that a workload sees of a run. */
export interface WorkloadContext {
  clients: readonly Client[];
  clock: Clock;
  timing: Timing;
  /** The faulty variant to run, if any. */
  bug?: string;
  /**
   * Aborts when the run's time is up, or the user interrupts it, and every fault is healed. For a workload that plays the
   * faults itself, it aborts when the run must end early.
   */
  healed: AbortSignal;
  /** How long after `healed` the store may take to serve again: the TTL plus the failover time. */
  recoveryMs: number;
  /** Aborts when the final round should give up early, because the user is waiting. */
  stopNow: AbortSignal;
  control: RunControl;
}
