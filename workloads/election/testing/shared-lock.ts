// A semaphore, a read-write lock and a re-entrant lock on the context's `store` and `clock`, with the flaw that
// `--set flaw=NAME` chooses, or none. It shares no code with Fencepost's own elector. A key holds one queue of holders and
// waiters, each of which renews its entry. Whoever has seen an entry stay the same for a whole TTL drops it.

const semaphore = { permits: '3' };
const readWrite = { modes: 'read-write' };
const reentrant = { reentrant: 'on' };
const downgrading = { ...readWrite, ...reentrant };

export const kinds = { semaphore, readWrite, downgrading };

/** Each flaw, with the options that it needs and the violation that must catch it. Naming its faults saves time. */
export const flaws = {
  'extra-permit': [semaphore, 'holder-limit/too-many-holders'],
  'missing-permit': [semaphore, 'shares/kept-waiting'],
  'cancel-leaks-permit': [semaphore, 'shares/kept-waiting', []],
  'crash-leaks-permit': [semaphore, 'shares/kept-waiting', ['client-crash']],
  'waits-for-refusal': [semaphore, 'holder-limit/too-many-holders'],
  'writer-ignores-readers': [readWrite, 'holder-limit/writer-not-alone'],
  'reader-ignores-writer': [readWrite, 'holder-limit/writer-not-alone'],
  'writers-share': [readWrite, 'holder-limit/writer-not-alone'],
  'readers-take-turns': [readWrite, 'shares/kept-waiting'],
  'reader-waits-for-later-writer': [readWrite, 'recovers/no-leader'],
  'reader-frees-readers': [readWrite, 'holder-limit/writer-not-alone'],
  'dead-reader-stays': [readWrite, 'shares/kept-waiting', ['client-crash']],
  'late-reader-frees-readers': [readWrite, 'keeps-lead/lost-lead', ['client-pause']],
  'inner-release-frees': [reentrant, 'one-leader/two-leaders'],
  'inner-release-ends-renewal': [reentrant, 'one-leader/two-leaders'],
  'reentry-breaks-next-term': [reentrant, 'one-leader/two-leaders'],
  'outer-release-keeps': [reentrant, 'recovers/no-leader'],
  'waits-for-itself': [reentrant, 'recovers/blocked-reentry'],
  'downgrade-goes-last': [downgrading, 'holder-limit/writer-not-alone'],
};

export default function sharedLock({ store, clock, options: { flaw, permits = '1' } }) {
  const limit = Number(permits) + (flaw === 'extra-permit') - (flaw === 'missing-permit');
  const [seen, terms] = [new Map(), new Map()];
  let reentered = false;

  function hasExpired(key, { ticket, beat, mode, holds }, ttlMs) {
    const name = `${key} ${ticket} ${beat}`;
    if (!seen.has(name)) seen.set(name, clock.now());
    const stays = holds && (flaw === 'crash-leaks-permit' || (flaw === 'dead-reader-stays' && mode === 'read'));
    return !stays && clock.now() - seen.get(name) >= ttlMs;
  }

  /** Writes what `edit` returns for the queue, unless that is nothing. Returns the queue, and when it was asked for. */
  async function change({ key, ttlMs }, edit) {
    for (;;) {
      const sentAt = clock.now();
      const text = await store.get(key);
      const record = JSON.parse(text ?? '{"version":0,"queue":[]}');
      const [version, live] = [record.version + 1, record.queue.filter((entry) => !hasExpired(key, entry, ttlMs))];
      const queue = edit(live, version);
      if (!queue) return { queue: live, sentAt };
      if (await store.tryAcquire(key, text, JSON.stringify({ version, queue }))) return { queue, sentAt };
    }
  }

  function isAdmitted(queue, mine) {
    const ahead = queue.slice(0, queue.indexOf(mine));
    if (!mine.mode) return ahead.length < limit;
    const [readers, writers] = ['read', 'write'].map((mode) => ahead.some((entry) => entry.mode === mode));
    if (mine.mode === 'write')
      return !(readers && flaw !== 'writer-ignores-readers') && !(writers && flaw !== 'writers-share');
    if (flaw === 'reader-waits-for-later-writer') return queue.every(({ mode }) => mode === 'read');
    return !(readers && flaw === 'readers-take-turns') && !(writers && flaw !== 'reader-ignores-writer');
  }

  async function renew(term) {
    const renews = ({ owner }) => owner === term.owner;
    const isIn = (queue) => queue.some(({ owner }) => owner === term.owner);
    for (let rest = term.ttlMs / 4; ;) {
      await clock.sleep(rest, term.ended.signal);
      if (term.ended.signal.aborted || term.refused) return;
      if (clock.now() >= term.trustedUntil && flaw !== 'waits-for-refusal') return;
      const beat = (queue, version) =>
        isIn(queue) && queue.map((one) => (renews(one) ? { ...one, beat: version } : one));
      const { queue, sentAt } = await change(term, beat).catch(() => ({}));
      if (queue && !isIn(queue)) term.refused = true;
      else if (queue && clock.now() < term.trustedUntil) term.trustedUntil = sentAt + 0.9 * term.ttlMs;
      rest = term.ttlMs / (queue ? 4 : 20);
    }
  }

  /** Many libraries go on believing once their renewal has stopped. */
  function forget(term) {
    term.ended.abort();
    term.trustedUntil = Infinity;
  }

  async function wait(term, signal) {
    const { owner, ttlMs, modes } = term;
    let beatAt = -Infinity;
    for (; !signal.aborted; await clock.sleep(ttlMs / 20, signal)) {
      const { queue, sentAt } = await change(term, (live, version) => {
        const mine = live.find((entry) => entry.owner === owner && !entry.holds);
        const entry = { ticket: version, ...mine, owner, mode: modes[0], beat: version };
        const others = live.filter((one) => one.owner !== owner);
        const next = mine ? live.map((one) => (one === mine ? entry : one)) : [...others, entry];
        entry.holds = isAdmitted(next, entry);
        return (entry.holds || !mine || clock.now() - beatAt >= ttlMs / 4) && ((beatAt = clock.now()), next);
      });
      const mine = queue.find((entry) => entry.owner === owner);
      if (mine.holds && clock.now() - sentAt < ttlMs / 2) return { token: mine.ticket, sentAt };
    }
    return undefined;
  }

  const leads = (key) => {
    const term = terms.get(key);
    return !!term && !term.refused && (flaw === 'waits-for-refusal' || clock.now() < term.trustedUntil);
  };

  async function reenter(term, mode, signal) {
    term.modes.push(mode);
    reentered = true;
    if (flaw === 'waits-for-itself') return clock.sleep(1e9, signal).then(() => null);
    return leads(term.key) ? { token: term.token } : null;
  }

  async function leaveInner(term) {
    if (flaw === 'inner-release-ends-renewal') return forget(term);
    if (flaw === 'inner-release-frees') return release(term).then(() => forget(term));
    if (term.modes.includes('write') || !term.modes.includes('read')) return;
    await change(term, (queue) => {
      const mine = queue.filter(({ owner }) => owner === term.owner).map((entry) => ({ ...entry, mode: 'read' }));
      if (flaw === 'downgrade-goes-last') return [...queue.filter(({ owner }) => owner !== term.owner), ...mine];
      return queue.map((entry) => (entry.owner === term.owner ? mine[0] : entry));
    });
  }

  const release = (term, goes = ({ owner }) => owner === term.owner) =>
    change(term, (queue) => queue.some(goes) && queue.filter((entry) => !goes(entry)));

  return {
    async campaign(key, owner, ttlMs, signal, { mode, reentry } = {}) {
      if (reentry) return reenter(terms.get(key), mode, signal);
      terms.get(key)?.ended.abort();
      const term = { key, owner, ttlMs, modes: [mode], ended: new AbortController(), trustedUntil: -Infinity };
      terms.set(key, term);
      const won = await wait(term, signal);
      if (!won) return null;
      Object.assign(term, { token: won.token, trustedUntil: won.sentAt + 0.9 * ttlMs });
      if (flaw === 'reentry-breaks-next-term' && reentered) forget(term);
      else void renew(term);
      reentered = false;
      return { token: term.token };
    },
    leads,
    async resign(key, owner, { mode } = {}) {
      const term = terms.get(key);
      term.modes.splice(term.modes.indexOf(mode), 1);
      if (term.modes.length > 0) return leaveInner(term);
      terms.delete(key);
      if (flaw === 'outer-release-keeps' && reentered) return;
      if (flaw === 'cancel-leaks-permit' && !term.token)
        return void renew({ ...term, trustedUntil: clock.now() + term.ttlMs });
      term.ended.abort();
      const isLate = flaw === 'late-reader-frees-readers' && term.token && clock.now() >= term.trustedUntil;
      const freesAll = (flaw === 'reader-frees-readers' || isLate) && mode === 'read';
      await release(term, freesAll ? (entry) => entry.mode === 'read' && entry.holds : undefined);
    },
  };
}
