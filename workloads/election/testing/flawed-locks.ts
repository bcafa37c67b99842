// Locks that go wrong as real ones do. Each is a sound lock with one mistake. `nemesis` is enough to show the mistake,
// and `breaks` is the guarantee that must then be broken, with its anomaly where only one fits.
import { LeaseLock } from './lease-lock.ts';
import { RecordLock } from './record-lock.ts';

/** It has no deadline, and steps down when a renewal fails or takes too long. So it does not see that it was paused. */
class FlagLock extends LeaseLock {
  isTrusted(term) {
    return !term.lost;
  }
  renew(term) {
    return this.within(0.4, super.renew(term));
  }
  onError(term) {
    term.lost = true;
  }
}

const underCuts = {
  // After a short outage it calls off its deadline, and forgets to start renewing again.
  'resumes-without-renewing': {
    nemesis: 'client-cut',
    breaks: 'one-leader',
    Lock: class extends LeaseLock {
      async renew(term) {
        const sentAt = this.now();
        const renewed = await super.renew(term);
        if (renewed && this.since(sentAt) > 0.2 && this.isTrusted(term)) {
          term.confirmedAt = Infinity;
          term.over.abort();
        }
        return renewed;
      }
      onRenewed(term, sentAt) {
        if (!term.over.signal.aborted) super.onRenewed(term, sentAt);
      }
    },
  },

  // It leads until the server says otherwise, which a server out of reach never does.
  'waits-for-refusal': {
    nemesis: 'client-cut',
    breaks: 'one-leader/cut-off-leader',
    Lock: class extends LeaseLock {
      isTrusted(term) {
        return !term.lost;
      }
    },
  },

  // Every client writes the same value, as with SETNX and DEL, so a former leader frees its successor's lock.
  'blind-release': {
    nemesis: 'client-cut',
    breaks: 'one-leader',
    Lock: class extends LeaseLock {
      idFor() {
        return 'locked';
      }
      async release(term) {
        if (term.granted) await super.release(term);
      }
    },
  },

  // Its connection closes for good after three TTLs without an answer, and then queues requests for ever.
  'gives-up-reconnecting': {
    nemesis: 'client-cut',
    breaks: 'recovers',
    Lock: class extends LeaseLock {
      closed = false;
      async acquire(term) {
        return this.closed ? null : this.timed(() => super.acquire(term));
      }
      renew(term) {
        return this.timed(() => super.renew(term));
      }
      timed(send) {
        const sentAt = this.now();
        return send().finally(() => (this.closed ||= this.since(sentAt) > 2.9));
      }
    },
  },
};

const underSlowReplies = {
  // It counts its TTL from when the grant arrives.
  'counts-from-reply': {
    nemesis: 'slow-reply',
    breaks: 'one-leader/late-grant',
    Lock: class extends LeaseLock {
      accepts(term) {
        term.confirmedAt = this.now();
        return true;
      }
    },
  },

  // It asks the server whether it leads, and believes the answer however old that is.
  'believes-old-answer': {
    nemesis: 'slow-reply',
    breaks: 'one-leader',
    Lock: class extends LeaseLock {
      async leads() {
        return super.leads() && this.renew(this.term);
      }
    },
  },
};

const underLostReplies = {
  // It sends a request again after an error, and takes a refusal to mean that the first one got the lock.
  'refused-retry-is-a-win': {
    nemesis: 'lost-reply',
    breaks: 'one-leader',
    Lock: class extends LeaseLock {
      acquire(term) {
        return super.acquire(term).catch(async () => (await super.acquire(term)) ?? {});
      }
    },
  },

  // Its keep-alive starts with the request. If the request throws, nothing stops it.
  'orphans-its-lease': {
    nemesis: 'lost-reply',
    breaks: 'recovers',
    Lock: class extends LeaseLock {
      acquire(term) {
        return super.acquire(term).catch((error) => {
          this.term = undefined;
          void this.keep(term);
          throw error;
        });
      }
    },
  },

  // After an error in one term, it never again hears that a key is free.
  'deaf-after-error': {
    nemesis: 'lost-reply',
    breaks: 'recovers',
    Lock: class extends RecordLock {
      deaf = false;
      onError() {
        this.deaf = true;
      }
      isFree(record, term) {
        return !this.deaf && super.isFree(record, term);
      }
    },
  },
};

const underLatency = {
  // It checks that the lock is its own, and frees it with a second request.
  'checks-then-deletes': {
    nemesis: 'latency',
    breaks: 'one-leader',
    Lock: class extends RecordLock {
      async release({ key, id }) {
        const record = await this.read(key);
        if (record.id === id) await this.store.put(key, this.textAfter(record, { id: null }));
      }
    },
  },

  // Without a compare-and-set, it writes its name, waits for other writes to land, and reads the name back.
  'writes-and-reads-back': {
    nemesis: 'latency',
    breaks: 'keeps-lead/lost-lead',
    Lock: class extends RecordLock {
      async acquire(term) {
        const record = await this.read(term.key);
        if (!this.isFree(record, term)) return null;
        await this.store.put(term.key, this.textAfter(record, { id: term.id }));
        await this.sleep(0.3);
        term.confirmedAt = this.now();
        return (await this.renew(term)) ? {} : null;
      }
    },
  },
};

const underResets = {
  // An error ends the task that renews, which is also the one that watches the deadline.
  'dies-on-error': {
    nemesis: 'connection-reset',
    breaks: 'one-leader',
    Lock: class extends LeaseLock {
      onError(term) {
        if (this.isTrusted(term)) term.confirmedAt = Infinity;
        term.over.abort();
      }
    },
  },

  // It stops renewing only once its release has succeeded.
  'renews-after-failed-release': {
    nemesis: 'connection-reset',
    breaks: 'recovers',
    Lock: class extends LeaseLock {
      async resign() {
        const { term } = this;
        this.term = undefined;
        if (term) await this.release(term);
        term?.over.abort();
      }
    },
  },

  // Its deadline moves whenever a renewal ends. That is harmless until they fail at once, for a whole lease.
  'error-counts-as-renewal': {
    nemesis: 'connection-reset',
    breaks: 'one-leader/cut-off-leader',
    Lock: class extends LeaseLock {
      renewEvery = 0.2;
      onError(term, sentAt) {
        this.onRenewed(term, sentAt);
      }
    },
  },
};

const underPauses = {
  // Nothing tells the application of a loss.
  'never-hears': {
    nemesis: 'client-pause',
    breaks: 'loss-noticed/unnoticed-loss',
    Lock: class extends LeaseLock {
      leads() {
        return true;
      }
    },
  },

  // It handles a renewal's errors, and does not look at its result.
  'ignores-refusal': {
    nemesis: 'client-pause',
    breaks: 'one-leader',
    Lock: class extends FlagLock {
      onRefused() {}
    },
  },

  // A renewal that finds the key free takes it again, although others have led meanwhile.
  'revives-lost-lock': {
    nemesis: 'client-pause',
    breaks: 'loss-noticed/unnoticed-loss',
    Lock: class extends FlagLock {
      async renew(term) {
        return (await super.renew(term)) || (await this.acquire(term)) !== null;
      }
    },
  },
};

const underClockJumps = {
  // The record says when it expires by its holder's wall clock, and rivals compare that with their own.
  'compares-wall-clocks': {
    nemesis: 'clock-jump',
    breaks: 'one-leader',
    Lock: class extends RecordLock {
      textAfter(record, change) {
        return super.textAfter(record, { ...change, expires: this.clock.wallTime() + this.ttlMs });
      }
      isFree({ id, expires }) {
        return id === null || expires < this.clock.wallTime();
      }
    },
  },
};

const underCrashes = {
  'never-expires': {
    nemesis: 'client-crash',
    breaks: 'recovers/no-leader',
    Lock: class extends RecordLock {
      isFree({ id }) {
        return id === null;
      }
    },
  },

  // After a restart it finds its own name on the lock, and goes on with the token of its former life.
  'adopts-own-record': {
    nemesis: 'client-crash',
    breaks: 'rising-tokens/shared-token',
    Lock: class extends RecordLock {
      idFor(owner) {
        return owner;
      }
      isFree(record, term) {
        return record.id === term.id || super.isFree(record, term);
      }
      tokenAfter(record, term) {
        return record.id === term.id ? record.token : record.token + 1;
      }
    },
  },

  // Each renewal asks for a little more than the last, which shows only when an old leader dies.
  'lease-creeps-up': {
    nemesis: 'client-crash',
    breaks: 'recovers/no-leader',
    Lock: class extends LeaseLock {
      renew(term) {
        term.askedMs = (term.askedMs ?? this.ttlMs) + this.ttlMs / 20;
        return this.store.heartbeat(term.key, term.id, Math.round(term.askedMs));
      }
    },
  },
};

const withoutFaults = {
  'never-renews': {
    nemesis: 'none',
    breaks: 'keeps-lead/lost-lead',
    Lock: class extends LeaseLock {
      async keep() {}
    },
  },

  // It renews forty times, which is ten TTLs.
  'stops-renewing': {
    nemesis: 'none',
    breaks: 'keeps-lead/lost-lead',
    Lock: class extends LeaseLock {
      async renew(term) {
        term.renewals = (term.renewals ?? 0) + 1;
        return term.renewals <= 40 && super.renew(term);
      }
    },
  },

  // Each term keeps one of a pool's eight connections.
  'leaks-connections': {
    nemesis: 'none',
    breaks: 'recovers',
    Lock: class extends LeaseLock {
      pooled = 8;
      async acquire(term) {
        const grant = this.pooled > 0 ? await super.acquire(term) : null;
        if (grant) this.pooled--;
        return grant;
      }
    },
  },

  // A waiter that gives up leaves its polling behind, which takes the lock for nobody.
  'abandons-its-wait': {
    nemesis: 'none',
    breaks: 'recovers',
    Lock: class extends LeaseLock {
      async campaign(key, owner, ttlMs, signal) {
        const grant = await super.campaign(key, owner, ttlMs, signal);
        if (!grant) new LeaseLock(this).campaign(key, owner, ttlMs, new AbortController().signal).catch(() => {});
        return grant;
      }
    },
  },

  // If it is cancelled while the grant is on its way, it forgets the lock, which goes on renewing itself.
  'drops-cancelled-grant': {
    nemesis: 'none',
    breaks: 'recovers',
    Lock: class extends LeaseLock {
      async campaign(key, owner, ttlMs, signal) {
        const grant = await super.campaign(key, owner, ttlMs, signal);
        if (!signal.aborted) return grant;
        this.term = undefined;
        return null;
      }
    },
  },

  // Its tokens are tickets in the order of the queue, but whoever sees the key free first takes it.
  'jumps-queue': {
    nemesis: 'none',
    breaks: 'rising-tokens/falling-token',
    Lock: class extends RecordLock {
      async campaign(key, ...rest) {
        let counter;
        do counter = await this.read(`${key}-tickets`);
        while (!(await this.replace(counter, { token: counter.token + 1 })));
        this.ticket = counter.token + 1;
        return super.campaign(key, ...rest);
      }
      tokenAfter() {
        return this.ticket;
      }
    },
  },
};

const underTwoFaults = {
  // A slow renewal makes it trust its lease for too long, which matters if the next one does not get through.
  'renewal-counts-from-reply': {
    nemesis: 'slow-reply+client-cut',
    breaks: 'one-leader/cut-off-leader',
    Lock: class extends LeaseLock {
      onRenewed(term) {
        super.onRenewed(term, this.now());
      }
    },
  },

  // Its timers are monotonic, but its deadline is on the wall clock.
  'wall-clock-deadline': {
    nemesis: 'clock-jump+client-cut',
    breaks: 'one-leader/cut-off-leader',
    Lock: class extends LeaseLock {
      accepts(term) {
        term.expires = this.clock.wallTime() + (this.trustFor - this.since(term.confirmedAt)) * this.ttlMs;
        return super.accepts(term);
      }
      onRenewed(term, sentAt) {
        const expires = this.clock.wallTime() + (this.trustFor - this.since(sentAt)) * this.ttlMs;
        if (this.isTrusted(term)) term.expires = Math.max(term.expires, expires);
      }
      isTrusted(term) {
        return !term.lost && this.clock.wallTime() < term.expires;
      }
    },
  },

  // It tries a failed renewal once more, and does not look at its deadline until that has ended.
  'retries-without-deadline': {
    nemesis: 'connection-reset+client-cut',
    breaks: 'one-leader/cut-off-leader',
    Lock: class extends LeaseLock {
      renew(term) {
        return super.renew(term).catch(() => {
          term.retrying = this.isTrusted(term);
          return super.renew(term).finally(() => (term.retrying = false));
        });
      }
      isTrusted(term) {
        return term.retrying || super.isTrusted(term);
      }
    },
  },

  // After an error it asks whether the lock became its own, and counts its TTL from that answer.
  'recovery-counts-from-reply': {
    nemesis: 'lost-reply+slow-reply',
    breaks: 'one-leader',
    Lock: class extends LeaseLock {
      acquire(term) {
        return super.acquire(term).catch(async () => {
          if (!(await this.renew(term))) return null;
          term.confirmedAt = this.now();
          return {};
        });
      }
    },
  },
};

export const flawedLocks = {
  ...underCuts,
  ...underSlowReplies,
  ...underLostReplies,
  ...underLatency,
  ...underResets,
  ...underPauses,
  ...underClockJumps,
  ...underCrashes,
  ...withoutFaults,
  ...underTwoFaults,
};
