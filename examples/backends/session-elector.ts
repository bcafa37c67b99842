// An election on any store that ties a lock to a session. The examples for each store only say what a session is.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Store, Token } from 'fencepost';

/** One contender's session, for one key. */
export interface LockSession {
  /** One attempt. Answers a fencing token if it took the lock. */
  tryLock(): Promise<Token | undefined>;
  /** Extends the session by its TTL. Answers `false` if the lock is gone. */
  renew(): Promise<boolean>;
  /** Gives up the lock, if it is held. */
  close(): Promise<unknown>;
}

const retryMs = 100;

function within<Result>(ms: number, call: Promise<Result>): Promise<Result> {
  const timeout = sleep(ms, undefined, { ref: false }).then(() =>
    Promise.reject(new Error('the store did not answer')),
  );
  return Promise.race([call, timeout]);
}

/**
 * A leader steps down by its own clock, well before the store may give its lock away. `graceMs` is for a store that frees
 * a lock at once when a connection breaks: a winner waits that long, so that the last leader has stepped down.
 */
export function sessionElector(
  open: (key: string, owner: string, ttlMs: number) => LockSession,
  graceMs = (_ttlMs: number) => 0,
): Store {
  const terms = new Map<string, { session: LockSession; ttlMs: number; until: number }>();
  const leads = (key: string): boolean => performance.now() < (terms.get(key)?.until ?? 0);

  /** The time counts from before the request, since the reply may be slow. */
  async function renew(term: NonNullable<ReturnType<typeof terms.get>>): Promise<boolean> {
    const sentAt = performance.now();
    const held = await within(term.ttlMs / 2, term.session.renew());
    const lapsed = term.until > 0 && performance.now() >= term.until;
    term.until = held && !lapsed ? sentAt + (2 * term.ttlMs) / 3 : Number.MIN_VALUE;
    return held;
  }

  async function keepRenewing(key: string): Promise<void> {
    const term = terms.get(key)!;
    while (terms.get(key) === term && leads(key)) {
      await renew(term).catch(() => {});
      await sleep(term.ttlMs / 6);
    }
  }

  async function resign(key: string): Promise<void> {
    const term = terms.get(key);
    terms.delete(key);
    if (term) await within(term.ttlMs, term.session.close());
  }

  return {
    async campaign(key, owner, ttlMs, signal) {
      for (; !signal.aborted; await sleep(retryMs)) {
        const term = terms.get(key) ?? { session: open(key, owner, ttlMs), ttlMs, until: 0 };
        terms.set(key, term);
        try {
          const token = await within(ttlMs, term.session.tryLock());
          if (token === undefined) continue;
          await sleep(graceMs(ttlMs));
          if (!(await renew(term))) throw new Error('the lock was lost before the term began');
          void keepRenewing(key);
          return { token };
        } catch {
          // The session may hold the lock without our knowing, so the next attempt takes a new one.
          await resign(key).catch(() => {});
        }
      }
      return null;
    },
    leads,
    resign,
  };
}
