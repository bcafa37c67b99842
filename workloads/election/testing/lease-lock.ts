/**
 * A sound lock on the store's own leases. Each step is a method, so that a variation overrides only what it does
 * otherwise. Lengths of time are given in TTLs.
 */
export class LeaseLock {
  renewEvery = 0.25;
  /** For how long the leader trusts its lease, from when it sent the last request that succeeded. */
  trustFor = 0.9;
  pollEvery = 0.1;
  attempts = 0;
  /** The latest attempt to take a key, which is a term once it is `granted`. */
  term;

  constructor({ store, clock }) {
    this.store = store;
    this.clock = clock;
  }

  async campaign(key, owner, ttlMs, signal) {
    this.ttlMs = ttlMs;
    for (let refusals = 0; !signal.aborted; refusals++) {
      const grant = await this.attempt(key, owner);
      if (grant) return grant;
      await this.wait(refusals, signal);
    }
    return null;
  }

  leads() {
    return this.isTrusted(this.term);
  }

  async resign() {
    const { term } = this;
    this.term = undefined;
    term?.over.abort();
    if (term) await this.release(term);
  }

  async attempt(key, owner) {
    const term = { key, owner, id: this.idFor(owner), over: new AbortController(), confirmedAt: this.now() };
    this.term = term;
    const grant = await this.acquire(term);
    if (!grant) return void (this.term = undefined);
    if (!this.accepts(term)) return this.resign().then(() => undefined);
    term.granted = true;
    void this.keep(term);
    return grant;
  }

  /** No two attempts share an id, even across restarts, so a release that arrives late frees no later term. */
  idFor(owner) {
    return `${owner}/${this.clock.wallTime()}/${this.attempts++}`;
  }

  /** Whether a grant has arrived in time to be renewed. */
  accepts(term) {
    return this.since(term.confirmedAt) < this.trustFor / 2;
  }

  wait(_refusals, signal) {
    return this.sleep(this.pollEvery, signal);
  }

  async keep(term) {
    const { signal } = term.over;
    for (let sentAt = term.confirmedAt; ;) {
      await this.sleep(this.renewEvery - this.since(sentAt), signal);
      if (signal.aborted || !this.isTrusted(term)) return;
      sentAt = this.now();
      await this.renew(term).then(
        (renewed) => (renewed ? this.onRenewed(term, sentAt) : this.onRefused(term)),
        () => this.onError(term, sentAt),
      );
    }
  }

  /** A lease that ran out while its renewal was under way stays lost. */
  onRenewed(term, sentAt) {
    if (this.isTrusted(term)) term.confirmedAt = sentAt;
  }

  onRefused(term) {
    term.lost = true;
  }

  /** The next renewal may still be in time. */
  onError(_term, _sentAt) {}

  isTrusted(term) {
    return !term.lost && this.since(term.confirmedAt) < this.trustFor;
  }

  acquire({ key, id }) {
    return this.store.acquire(key, id, this.ttlMs);
  }

  renew({ key, id }) {
    return this.store.heartbeat(key, id, this.ttlMs);
  }

  release({ key, id }) {
    return this.store.release(key, id);
  }

  now() {
    return this.clock.now();
  }

  since(time) {
    return (this.now() - time) / this.ttlMs;
  }

  sleep(ttls, signal?) {
    return this.clock.sleep(Math.max(0, Math.ceil(ttls * this.ttlMs)), signal);
  }

  /** A timeout of the lock's own. The request may still take effect later. */
  async within(ttls, request) {
    const settled = new AbortController();
    const timeout = this.sleep(ttls, settled.signal).then(() => Promise.reject(new Error('timed out')));
    return Promise.race([request, timeout]).finally(() => settled.abort());
  }
}
