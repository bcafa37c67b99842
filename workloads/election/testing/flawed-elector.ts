// An election on the context's `store` and `clock`, with the flaw that `--set flaw=NAME` chooses, or none.
// A key holds `{owner, token, renewals}`. A rival takes it over once it has seen it stay the same for a whole TTL.

/** Each flaw, with the guarantee and the anomaly that must catch it, and a fault that is enough to show it. */
export const flaws = {
  'never-renews': ['keeps-lead', 'lost-lead', 'none'],
  'waits-for-refusal': ['one-leader', 'cut-off-leader', 'client-cut'],
  'counts-from-reply': ['one-leader', 'late-grant', 'slow-reply'],
  'blind-release': ['one-leader', 'two-leaders', 'client-cut'],
  'never-expires': ['recovers', 'no-leader', 'client-crash'],
  'never-hears': ['loss-noticed', 'unnoticed-loss', 'client-pause'],
  'revives-lost-lock': ['loss-noticed', 'unnoticed-loss', 'client-pause'],
  'jumps-queue': ['rising-tokens', 'falling-token', 'none'],
  'deaf-after-error': ['recovers', 'starved-waiter', 'lost-reply'],
};

export default function flawedElector({ store, clock, options: { flaw } }) {
  const watched = new Map();
  let term;
  let deaf = false;

  async function read(key) {
    const text = await store.get(key);
    return { text, ...(text === null ? { owner: null, token: 0, renewals: 0 } : JSON.parse(text)) };
  }

  const replace = (key, { text, ...record }, change) =>
    store.tryAcquire(key, text, JSON.stringify({ ...record, renewals: record.renewals + 1, ...change }));

  async function takeTicket(key) {
    for (;;) {
      const counter = await read(`${key}-tickets`);
      if (await replace(`${key}-tickets`, counter, { token: counter.token + 1 })) return counter.token + 1;
    }
  }

  function isFree(key, { text, owner }, ttlMs) {
    if (watched.get(key)?.text !== text) watched.set(key, { text, since: clock.now() });
    return owner === null || (flaw !== 'never-expires' && clock.now() - watched.get(key).since >= ttlMs);
  }

  async function renewOnce(key, owner) {
    const record = await read(key);
    const mayRenew = record.owner === owner || (flaw === 'revives-lost-lock' && record.owner === null);
    return mayRenew && ((await replace(key, record, { owner })) || undefined);
  }

  async function renew(mine, key, owner, ttlMs) {
    for (;;) {
      await clock.sleep(ttlMs / 4, mine.resigned.signal);
      if (mine.resigned.signal.aborted || mine.refused) return;
      const sentAt = clock.now();
      const renewed = await renewOnce(key, owner).catch(() => void (deaf = flaw === 'deaf-after-error'));
      if (renewed && clock.now() < mine.trustedUntil) mine.trustedUntil = sentAt + 0.9 * ttlMs;
      if (renewed === false) mine.refused = true;
    }
  }

  return {
    async campaign(key, owner, ttlMs, signal) {
      // The tickets are in the order of the queue, but whoever sees the key free first takes it.
      const ticket = flaw === 'jumps-queue' ? await takeTicket(key) : undefined;
      for (; !signal.aborted; await clock.sleep(ttlMs / 20, signal)) {
        const record = deaf ? undefined : await read(key);
        if (!record || !isFree(key, record, ttlMs)) continue;
        const [sentAt, token] = [clock.now(), ticket ?? record.token + 1];
        if (!(await replace(key, record, { owner, token }))) continue;
        const trustedUntil = (flaw === 'counts-from-reply' ? clock.now() : sentAt) + 0.9 * ttlMs;
        term = { trustedUntil, resigned: new AbortController(), held: true };
        if (flaw !== 'never-renews') void renew(term, key, owner, ttlMs);
        return { token };
      }
      return null;
    },
    leads() {
      if (flaw === 'never-hears') return true;
      if (flaw === 'waits-for-refusal' || flaw === 'revives-lost-lock') return !term.refused;
      return !term.refused && clock.now() < term.trustedUntil;
    },
    async resign(key, owner) {
      const blindly = flaw === 'blind-release' && term?.held;
      term?.resigned.abort();
      term = undefined;
      for (;;) {
        const record = await read(key);
        if ((record.owner !== owner && !blindly) || (await replace(key, record, { owner: null }))) return;
      }
    },
  };
}
