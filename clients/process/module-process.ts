import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { NotApplied, type Store } from '../../adapters/contract.ts';
import { messageOf } from '../describe.ts';
import type { Launcher } from '../instance.ts';
import type { FromModule, ToModule } from './module-messages.ts';
import { ProcessTree } from '../../adapters/processes/tree.ts';
import { stdioProcess } from './stdio-process.ts';

/** It is found through the package, so that it is the built file also when this one runs from its source. */
const hostProgram = (): string =>
  join(dirname(createRequire(import.meta.url).resolve('fencepost')), 'clients/process/module-host.js');

/** Performs the calls that a module's process makes of `context.store`, which stays in the runner. */
function storeServer(store: Store, send: (message: ToModule) => void) {
  const watches = new Map<number, () => void>();
  return async (message: Exclude<FromModule, { type: 'malfunction' }>): Promise<void> => {
    const { id } = message;
    if (message.type === 'unwatch') return watches.get(id)?.();
    try {
      let result;
      if (message.method === 'watch') {
        const listener = (key: string, value: string | null) => send({ type: 'change', id, key, value });
        watches.set(id, await store.watch!(message.args[0] as string, listener));
      } else {
        result = await (store as Record<string, (...args: unknown[]) => unknown>)[message.method](...message.args);
      }
      send({ type: 'result', id, result });
    } catch (error) {
      send({ type: 'error', id, message: messageOf(error), notApplied: error instanceof NotApplied });
    }
  };
}

/** Runs an elector's module in a Node process of its own. */
export const inOwnProcess =
  (path: string): Launcher =>
  (context, events, limits) => {
    if (process.platform === 'win32')
      throw new Error('an elector is paused with signals, which Windows lacks; use WSL');
    const { store = {} } = context;
    const storeMethods = Object.entries(store).flatMap(([name, method]) => (method ? [name] : []));
    const group = new ProcessTree([process.execPath, hostProgram(), path, ...storeMethods], {
      stdio: ['pipe', 'pipe', 'pipe', 'ipc'],
      serialization: 'advanced',
    });
    // A message to a process that has died fails, and its exit says more.
    const send = (message: ToModule): void => void group.leader.send(message, () => {});
    const serve = storeServer(store, send);
    group.leader.on('message', (message: FromModule) => {
      if (message.type === 'malfunction') events.malfunction(message.what);
      else if (message.type === 'call' || message.type === 'unwatch') void serve(message);
    });
    return {
      ...stdioProcess(group, context, events, limits),
      setClockOffset: (offsetMs) => send({ type: 'clock-offset', offsetMs }),
    };
  };
