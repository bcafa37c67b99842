// An adapter in the runner's process shares its output, its exit code and its handler of stray errors. Whatever descends
// from a call into the adapter carries its overseer along, so these can tell the adapter's doings from everyone else's.
import { AsyncLocalStorage } from 'node:async_hooks';
import { inspect } from 'node:util';
import type { Overseer } from './instance.ts';
import { messageOf } from './wording.ts';

const current = new AsyncLocalStorage<Overseer>();
let installed = false;

function divertOutput(stream: NodeJS.WriteStream): void {
  const write = stream.write.bind(stream) as (...args: unknown[]) => boolean;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    const overseer = current.getStore();
    if (!overseer) return write(chunk, ...rest);
    overseer.log(Buffer.from(chunk).toString());
    const written = rest.at(-1);
    if (typeof written === 'function') process.nextTick(written);
    return true;
  };
}

function catchStrayErrors(): void {
  const others = process.listeners('uncaughtException');
  process.removeAllListeners('uncaughtException').on('uncaughtException', (error, origin) => {
    const overseer = current.getStore();
    if (overseer) {
      overseer.log(`${inspect(error)}\n`);
      overseer.malfunction(`threw from a background task: ${messageOf(error)}; expected errors only from calls`);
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
    const overseer = current.getStore();
    if (!overseer) return exit(code);
    overseer.malfunction(`called process.exit(${code ?? ''}); expected it to answer or to throw`);
    throw new Error('an adapter may not end the process');
  };
}

/** Runs the adapter's code. This stays in force for good, because the adapter's timers may outlive the run. */
export function contained<Result>(overseer: Overseer, work: () => Result): Result {
  if (!installed) {
    installed = true;
    divertOutput(process.stdout);
    divertOutput(process.stderr);
    catchStrayErrors();
    refuseExit();
  }
  return current.run(overseer, work);
}
