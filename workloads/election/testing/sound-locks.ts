// Locks that differ in style and are all sound. A violation of any of them is a false alarm.
import { LeaseLock } from './lease-lock.ts';
import { RecordLock } from './record-lock.ts';

export const soundLocks = {
  plain: LeaseLock,

  'on-a-record': RecordLock,

  'renews-often': class extends LeaseLock {
    renewEvery = 0.08;
  },

  'renews-late': class extends LeaseLock {
    renewEvery = 2 / 3;
    trustFor = 0.95;
  },

  'wide-margin': class extends LeaseLock {
    renewEvery = 0.15;
    trustFor = 0.5;
  },

  'thin-margin': class extends LeaseLock {
    trustFor = 0.99;
  },

  'polls-slowly': class extends LeaseLock {
    pollEvery = 1.5;
  },

  // It waits ever longer after refusals and errors alike, and its campaign never throws.
  'backs-off': class extends LeaseLock {
    attempt(key, owner) {
      return super.attempt(key, owner).catch(() => undefined);
    }
    wait(refusals, signal) {
      return this.sleep(Math.min(0.02 * 2 ** refusals, 2), signal);
    }
  },

  'try-lock': class extends LeaseLock {
    async campaign(key, owner, ttlMs) {
      this.ttlMs = ttlMs;
      return (await this.attempt(key, owner)) ?? null;
    }
  },

  'never-releases': class extends LeaseLock {
    async release() {}
  },

  // Its own deadline comes last, since the server's answer may be old when it arrives.
  'asks-the-server': class extends RecordLock {
    async leads() {
      const { term } = this;
      return (await this.read(term.key)).id === term.id && this.isTrusted(term);
    }
  },

  // It has short timeouts, and steps down at the first error.
  impatient: class extends LeaseLock {
    acquire(term) {
      return this.within(0.4, super.acquire(term));
    }
    renew(term) {
      return this.within(0.4, super.renew(term));
    }
    release(term) {
      return this.within(0.4, super.release(term));
    }
    onError(term) {
      term.lost = true;
    }
  },

  // It cannot be cancelled, and has no fencing tokens.
  blocking: class extends LeaseLock {
    async campaign(key, owner, ttlMs) {
      return (await super.campaign(key, owner, ttlMs, new AbortController().signal)) && {};
    }
  },
};
