import { LeaseLock } from './lease-lock.ts';

/**
 * A sound lock on compare-and-set alone, like Kubernetes' election. A key holds `{ id, token, version }`, and a rival
 * takes it over once it has seen it stay the same for a whole TTL.
 */
export class RecordLock extends LeaseLock {
  watched;

  async acquire(term) {
    const record = await this.read(term.key);
    if (!this.isFree(record, term)) return null;
    const token = this.tokenAfter(record, term);
    return (await this.replace(record, { id: term.id, token })) ? { token } : null;
  }

  async renew({ key, id }) {
    const record = await this.read(key);
    return record.id === id && this.replace(record, {});
  }

  async release({ key, id }) {
    for (;;) {
      const record = await this.read(key);
      if (record.id !== id || (await this.replace(record, { id: null }))) return;
    }
  }

  isFree({ key, text, id }, _term) {
    if (this.watched?.key !== key || this.watched.text !== text) this.watched = { key, text, at: this.now() };
    return id === null || this.since(this.watched.at) >= 1;
  }

  tokenAfter(record, _term) {
    return record.token + 1;
  }

  async read(key) {
    const text = await this.store.get(key);
    return { key, text, ...(text === null ? { id: null, token: 0, version: 0 } : JSON.parse(text)) };
  }

  replace(record, change) {
    return this.store.tryAcquire(record.key, record.text, this.textAfter(record, change));
  }

  textAfter({ id, token, version }, change) {
    return JSON.stringify({ id, token, version: version + 1, ...change });
  }
}
