import type { Elector } from '../../adapters/contract.ts';
import type { Instance } from '../instance.ts';
import { unlessItSends } from '../process/command.ts';
import { Copy, type CopySetting } from './copy.ts';

/**
 * A program as an elector: to campaign is to start a copy, and to resign is to send it SIGTERM.
 *
 * Nobody signals a deployed copy because it has lost the lead, and a signal would hide what it does next. So such a copy
 * runs on through its resign, until `leave`, and the next campaign for its key takes it over.
 */
export function programElector(
  settingFor: (key: string, owner: string) => CopySetting,
  life: CopySetting['life'],
): Instance {
  let copy: Copy | undefined;
  /** The copy's losses when its present term began. Absent outside a term. */
  let termBegan: number | undefined;
  /** Whether `leads` has said no since the last campaign. */
  let hasLost = false;
  let ttlMs = 0;
  let clockOffsetMs = 0;
  let killed = false;

  async function stop(): Promise<void> {
    termBegan = undefined;
    await copy?.stop();
  }

  const elector: Elector = {
    async campaign(key, owner, _, signal) {
      [termBegan, hasLost] = [undefined, false];
      if (copy && (copy.key !== key || copy.stopped)) await copy.stop();
      if (killed) return null;
      if (!copy || copy.stopped) {
        if (signal.aborted) return null;
        const setting = settingFor(key, owner);
        ({ ttlMs } = setting);
        copy = new Copy(key, setting, clockOffsetMs);
      }
      const own = copy;
      const cancel = (): void => void own.stop();
      signal.addEventListener('abort', cancel);
      if (signal.aborted) cancel();
      const won = await own.wins().finally(() => signal.removeEventListener('abort', cancel));
      if (!won) return null;
      termBegan = own.losses;
      return { ttlMs };
    },
    async leads() {
      const [own, began] = [copy, termBegan];
      if (!own || began === undefined) return false;
      if ((await own.leads()) && own.losses === began) return true;
      if (termBegan !== undefined) [termBegan, hasLost] = [undefined, true];
      return false;
    },
    resign: async () => (hasLost ? undefined : stop()),
  };

  async function kill(): Promise<boolean> {
    killed = true;
    return (await copy?.kill()) ?? false;
  }

  return {
    store: Promise.resolve(elector),
    pause: () => unlessItSends(copy?.pause() ?? (async () => false), life),
    setClockOffset(offsetMs) {
      clockOffsetMs = offsetMs;
      copy?.setClockOffset(offsetMs);
    },
    readClock: () => copy?.readClock() ?? false,
    lastLines: () => copy?.tail.lines ?? [],
    leave: stop,
    isStarting: () => copy?.isStarting ?? false,
    reportStall: () => copy?.reportStall(),
    kill,
    close: kill,
  };
}
