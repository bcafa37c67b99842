// An adapter in the runner's process shares its output, its exit code and its handler of stray errors. Whatever descends
// from a call into the adapter carries its origin along, so the hooks here can tell what the adapter does from what we do.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { EventEmitter } from 'node:events';
import { inspect } from 'node:util';
import type { InstanceEvents } from '../instance.ts';
import { messageOf } from '../describe.ts';
import { quitInconclusive, startWatchdog } from './watchdog.ts';

/** Why the adapter's code is running. `call` describes the call from which it descends. */
export interface Origin {
  events: InstanceEvents;
  call(): string;
  /** Present in the simulation, where it takes the place of `Math.random`. */
  random?(): number;
  /** Whether its module is being evaluated. */
  loading?: boolean;
}

const current = new AsyncLocalStorage<Origin>();
let installed = false;

/** Returns nothing unless it is an adapter's code that is running. */
export const currentOrigin = (): Origin | undefined => current.getStore();

function divertOutput(stream: NodeJS.WriteStream): void {
  const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    const { events } = current.getStore() ?? {};
    if (!events) return write(chunk, ...rest);
    events.log(Buffer.from(chunk).toString());
    const written = rest.at(-1);
    if (typeof written === 'function') process.nextTick(written);
    return true;
  };
}

function catchStrayErrors(): void {
  const others = process.listeners('uncaughtException');
  process.removeAllListeners('uncaughtException').on('uncaughtException', (error, origin) => {
    const from = current.getStore();
    if (from) {
      from.events.log(`${inspect(error)}\n`);
      const threw = `threw "${messageOf(error)}" from a background task of ${from.call()}`;
      from.events.malfunction(`${threw}; expected an error to reject a call, or to be handled`);
    } else if (others.length > 0) {
      for (const listener of others) listener(error, origin);
    } else if (process.listenerCount('uncaughtException') === 1) {
      throw error;
    }
  });
}

/** An adapter's `process.exit(0)` would read as a pass. */
function refuseExit(): void {
  const exit = process.exit.bind(process);
  process.exit = (code) => {
    const from = current.getStore();
    // Node takes an `undefined` that is passed for 0, and not for `process.exitCode`.
    if (!from) return exit(code ?? process.exitCode);
    from.events.malfunction(
      `called process.exit(${code ?? ''}) during ${from.call()}; expected it to answer or to throw`,
    );
    throw new Error('an adapter may not end the process');
  };
}

/**
 * The process calls its listeners from outside the adapter's origin, so a shutdown hook could end it with any code. A
 * signal is ours to answer. What runs on `exit` may still clean up, but cannot change the code.
 */
function containListeners(): void {
  const emitter: EventEmitter = process;
  emitter.on('newListener', (event: string | symbol, listener: (code: number) => void) => {
    const from = current.getStore();
    if (!from || typeof event !== 'string' || !/^(SIG[A-Z\d]+|exit)$/.test(event)) return;
    function onExit(code: number): void {
      const { exitCode } = process;
      try {
        current.run(from!, listener, code);
      } catch (error) {
        from!.events.log(`${inspect(error)}\n`);
      }
      process.exitCode = exitCode;
    }
    // The listener is added only after this event.
    current.exit(() =>
      process.nextTick(() => {
        if (!emitter.listeners(event).includes(listener)) return;
        emitter.off(event, listener);
        // By the property `listener`, the adapter can still remove it.
        if (event === 'exit') emitter.on(event, Object.assign(onExit, { listener }));
      }),
    );
  });
}

/** Ends the process if an adapter blocks it for `limitMs`, until the function that it returns is called. */
export const quitIfBlocked = (limitMs: number): (() => void) =>
  startWatchdog({ everyMs: 250, blockedMs: limitMs }, () => {
    const from = current.getStore();
    if (!from) return;
    const blocked = `the adapter blocked the whole process for ${limitMs / 1000} s in ${from.call()}`;
    current.exit(() =>
      quitInconclusive(`${blocked}; expected it to return or to await. The history so far is in the run's folder.`),
    );
  });

/** Runs the adapter's code. This stays in force for good, because the adapter's timers may outlive the run. */
export function contained<Result>(origin: Origin, work: () => Result): Result {
  if (!installed) {
    installed = true;
    divertOutput(process.stdout);
    divertOutput(process.stderr);
    catchStrayErrors();
    refuseExit();
    containListeners();
  }
  return current.run(origin, work);
}
