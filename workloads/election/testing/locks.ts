// The adapter of every sound and flawed lock here, which `--set lock=NAME` chooses. They use only the context's `store`
// and `clock`, so they run on memory, redis and etcd.
import { flawedLocks } from './flawed-locks.ts';
import { soundLocks } from './sound-locks.ts';

export default function chosenLock(context) {
  const name = context.options.lock;
  const Lock = soundLocks[name] ?? flawedLocks[name]?.Lock;
  if (!Lock) throw new Error(`there is no lock named ${name}`);
  const lock = new Lock(context);
  return {
    campaign: (key, owner, ttlMs, signal) => lock.campaign(key, owner, ttlMs, signal),
    leads: () => lock.leads(),
    resign: () => lock.resign(),
  };
}
