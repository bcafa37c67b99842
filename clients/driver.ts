import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { AdapterFactory, ElectorContext, ElectorFactory, Store } from '../adapters/contract.ts';
import type { ClientConnection, RunContext } from '../cluster/testbed.ts';
import { checked, type Life } from './checked.ts';
import { inProcess, inSimulation, loadForSimulation } from './in-process/launchers.ts';
import { drivenByContext, type Instance, type Launcher } from './instance.ts';
import type { Compiled } from './load-module.ts';
import { asCommand } from './process/command.ts';
import { inOwnProcess } from './process/module-process.ts';
import { clockOfCommand } from './process/movable-clock.ts';
import type { Program } from './program/program.ts';
import type { ClientCode, ClientSpec, Limits, RunnableCode } from './spec.ts';

/** How clients reach the store: in the simulation, through links of ours, or by their own means. */
export type Reach = 'simulated' | 'linked' | 'own';

/** What a driver needs to know of a workload. */
export interface ClientUse {
  /** Present if the code under test works between calls. It makes the built-in elector. */
  elector?: ElectorFactory;
}

export type Ability = 'pause' | 'crash' | 'move-clock' | 'move-clock-by-default' | 'measure-stalls';

/** Why each of these cannot be done. What is absent can. */
export type Lacks = Partial<Record<Ability, string>>;

/** What one client has before its code starts. */
export interface Preparation {
  id: number;
  /** The other clients of its group. */
  peers: readonly number[];
  /** The same object for all the clients of a run. */
  run: { testbed: object; context: RunContext };
  use: ClientUse;
  connection: ClientConnection;
  log(this: void, text: string): void;
  interrupted: AbortSignal;
}

/** Starts one client's code, at first and after each crash. */
export interface Starter {
  (life: Life): Instance;
  /** Removes what outlasted its instances. */
  close?(): Promise<unknown>;
}

/** Starts the clients of one `ClientSpec`. */
export interface Driver {
  spec: ClientSpec;
  /** Present if its clients are copies of a program. */
  program?: Program;
  lacks(use: ClientUse): Lacks;
  /** How many of its clients should be starting at a time. In the simulation, the number of cores must not matter. */
  startsAtOnce: number;
  /** Readies one client. It does all that virtual time could not wait for. */
  prepare(client: Preparation): Promise<Starter>;
}

export const lackedByAny = (drivers: readonly Driver[], use: ClientUse): Lacks =>
  Object.assign({}, ...drivers.map((driver) => driver.lacks(use)));

const hasSignals = process.platform !== 'win32';

/** Holding back its calls pauses a store's client, but an elector goes on renewing its lease. */
function inCallersProcess(which: string, remedy: string): Driver['lacks'] {
  const reason = `${which} runs in the caller's process, where it cannot be frozen, killed or given another clock; ${remedy}`;
  return ({ elector }) => (elector ? { pause: reason, crash: reason, 'move-clock': reason } : {});
}

const checking =
  (launcher: Launcher): Starter =>
  (life) =>
    checked(launcher, life);

/** What differs from a driver whose clients can do everything, and start all at once. */
type Particulars = Partial<Driver> & Pick<Driver, 'prepare'>;

function builtInDriver(): Particulars {
  const ends = { kill: async () => true, close: async () => {} };
  return {
    prepare:
      async ({ use: { elector }, connection: { store } }) =>
      ({ context }) => {
        // Our elector is built on a CAS, which Redlock lacks.
        if (!elector || !store.tryAcquire) return { store: Promise.resolve(store), ...ends };
        const both = async () => ({ ...store, ...(await elector(context as ElectorContext)) });
        return { store: both(), ...drivenByContext, ...ends };
      },
  };
}

function onlyElector({ campaign, leads, resign }: Store): Store {
  if (campaign) return { campaign, leads, resign };
  throw new Error(
    'memory is a simulation, which runs only an adapter with campaign; choose another --backend, or leave it out',
  );
}

function simulatedDriver({ startupMs }: Limits, adapter: string | AdapterFactory): Particulars {
  let copies: Promise<() => Promise<AdapterFactory>> | undefined;
  return {
    async prepare({ log, interrupted }) {
      const copy =
        typeof adapter === 'string'
          ? await (copies ??= loadForSimulation(adapter, startupMs, log, interrupted))
          : async () => adapter;
      return (life) => {
        const instance = checked(inSimulation(copy), life);
        // Virtual time has stopped by the end of a run, so nothing can be waited for then.
        return { ...instance, store: instance.store.then(onlyElector), close: instance.kill };
      };
    },
  };
}

function moduleDriver(limits: Limits, reach: Reach, adapter: string | AdapterFactory): Particulars {
  if (reach === 'simulated') return simulatedDriver(limits, adapter);
  const here = inProcess(adapter);
  if (typeof adapter !== 'string' || !hasSignals) {
    const lacks = hasSignals
      ? inCallersProcess('an elector that is given as a function', 'give the path of its module instead')
      : inCallersProcess('on Windows an elector', 'use WSL');
    return { lacks, prepare: async () => checking(here) };
  }
  const compiled: Compiled = new Map();
  return {
    startsAtOnce: availableParallelism(),
    // The clients of a module that finds its own store may keep that store in the module's variables.
    prepare: async ({ use, connection }) =>
      checking(reach === 'own' && !use.elector ? here : inOwnProcess(adapter, await connection.host!.open(), compiled)),
  };
}

function commandDriver(reach: Reach, command: string): Particulars {
  if (reach === 'simulated') {
    throw new Error('memory is a simulation, which no command can reach; choose another --backend, or leave it out');
  }
  if (!hasSignals) throw new Error('--adapter-command needs signals, which Windows lacks; use WSL');
  if (command.trim() === '') throw new Error('--adapter-command is empty; give one such as "java -jar adapter.jar"');
  return {
    lacks: clockOfCommand,
    startsAtOnce: availableParallelism(),
    prepare: async ({ connection }) => checking(asCommand(command, await connection.host!.open())),
  };
}

function particularsOf(code: ClientCode | AdapterFactory, limits: Limits, reach: Reach): Particulars {
  if (typeof code === 'function') return moduleDriver(limits, reach, code);
  if (code.kind === 'built-in') return builtInDriver();
  if (code.kind === 'command') return commandDriver(reach, code.command);
  if (code.kind !== 'module') throw new Error('the adapter of this run was a function, which only its program has');
  if (statSync(code.path, { throwIfNoEntry: false })?.isFile()) return moduleDriver(limits, reach, code.path);
  throw new Error(`there is no file ${code.path}; give --adapter the path of a .ts or .js module`);
}

/**
 * Starts nothing. Throws, with a message for the user, if the code cannot run. `supplied` is what a spec cannot hold: the
 * function itself, or where its library was built.
 */
export function driverOf(spec: ClientSpec, reach: Reach, supplied?: AdapterFactory | RunnableCode): Driver {
  const lacks = () => (reach === 'simulated' ? { 'measure-stalls': 'nothing stalls in virtual time' } : {});
  return { spec, lacks, startsAtOnce: Infinity, ...particularsOf(supplied ?? spec.code, spec.limits, reach) };
}
