import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Duplex } from 'node:stream';
import { methodsIn } from '../../adapters/methods.ts';
import type { Spawn } from '../../cluster/client-host/host.ts';
import { mask } from '../../secrets/mask.ts';
import type { Launcher } from '../instance.ts';
import type { Compiled } from '../load-module.ts';
import { stdioProcess } from './stdio-process.ts';

/** It is found through the package, so that it is the built file also when this one runs from its source. */
const mainProgram = (): string =>
  join(dirname(createRequire(import.meta.url).resolve('fencepost')), 'clients/process/module-main.js');

/**
 * Runs a module in a Node process of its own. The protocol has descriptor 3, where no output of the module's can land.
 * Its processes share what they compile.
 */
export const inOwnProcess =
  (path: string, spawn: Spawn, compiled: Compiled): Launcher =>
  (launch) => {
    const { context, events } = launch;
    const tree = spawn([process.execPath, mainProgram(), path, ...methodsIn(context.store)], {
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    const socket = tree.leader.stdio[3] as Duplex;
    const served = {
      ...context.store,
      compiled: () => [...compiled],
      addCompiled: (key: string, code: string) => void compiled.set(key, code),
      malfunction: (what: string) => events.malfunction(mask(what)),
    };
    const { channel, ...instance } = stdioProcess(tree, launch, { input: socket, output: socket, served });
    return { ...instance, setClockOffset: (offsetMs) => channel.tell('setClockOffset', offsetMs) };
  };
