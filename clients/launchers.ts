import type { AdapterFactory } from '../adapters/contract.ts';
import { asCommand, asCommandWithFakeTime } from './command.ts';
import { findFakeTime } from '../adapters/faketime.ts';
import type { Launcher } from './instance.ts';
import { inProcess, inSimulation, type Loading } from './module.ts';
import { inOwnProcess } from './process/module-process.ts';

/** The ways to start one user's adapter. */
export interface Launchers {
  /** As the client of a store. */
  store: Launcher;
  /** As an elector on a real store. */
  elector(needs: { movableClock: boolean }): Launcher;
  /** As an elector in the simulation. */
  simulated?(loading: Loading): ReturnType<typeof inSimulation>;
}

export function commandLaunchers(command: string): Launchers {
  const plain = asCommand(command);
  return {
    store: plain,
    elector({ movableClock }) {
      const library = movableClock ? findFakeTime() : undefined;
      return library ? asCommandWithFakeTime(command, library) : plain;
    },
  };
}

/** `adapter` is the path of a module, or the function that one would export. A function cannot leave this process. */
export function moduleLaunchers(adapter: string | AdapterFactory): Launchers {
  const here = inProcess(adapter);
  let simulated: ReturnType<typeof inSimulation> | undefined;
  return {
    store: here,
    elector: () => (typeof adapter === 'string' ? inOwnProcess(adapter) : here),
    simulated: (loading) => (simulated ??= inSimulation(adapter, loading)),
  };
}
