/** The definitions of three ownership guarantees, word for word, over every pair of operations. */
export function naivelyBroken({ operations }) {
  const broken = new Set();
  for (const key of new Set(operations.map((operation) => operation.key))) {
    const all = operations
      .filter((operation) => operation.key === key)
      .map((operation) => ({ ...operation, ...operation.input, ...operation.output }));
    const holds = all.filter(({ f, outcome }) => f === 'acquire' && outcome !== 'fail').flatMap((a) => holdOf(a, all));
    const accepted = (f) => all.filter((operation) => operation.f === f && operation.outcome === 'ok');
    const falls = (a, b) => a.return < b.call && a.token > b.token;

    for (const a of holds) {
      for (const b of holds) {
        if (a.owner !== b.owner && a.covers(b.from, b.fromTime) && b.covers(b.from, b.fromTime)) {
          broken.add('exclusive-grants');
        }
      }
    }
    for (const a of accepted('acquire')) {
      for (const b of accepted('acquire')) {
        const shared = a.token !== undefined && a.token === b.token && a.owner !== b.owner;
        if (shared || falls(a, b)) broken.add('rising-tokens');
      }
    }
    for (const act of accepted('act')) {
      const inside = (hold) =>
        hold.owner !== act.owner && hold.covers(act.call, act.calledAt) && hold.covers(act.return, act.returnedAt);
      if (act.token === undefined ? holds.some(inside) : accepted('act').some((other) => falls(other, act))) {
        broken.add('fenced-effects');
      }
    }
  }
  return broken;
}

function holdOf(acquire, all) {
  const own = all.filter(({ owner }) => owner === acquire.owner);
  const next = (f) => own.find((step) => step.f === f && step.outcome !== 'fail' && step.call > acquire.call);
  const until = next('acquire')?.call ?? Infinity;
  const grant = [acquire, ...own.filter(({ f, call }) => f === 'heartbeat' && call > acquire.call && call < until)];
  const confirmed = grant.filter(({ outcome }) => outcome === 'ok');
  const late = ({ f, call, outcome, return: end }) =>
    f === 'release' && call < acquire.call && (outcome === 'info' || (outcome === 'ok' && end > acquire.call));
  if (confirmed.length === 0 || own.some(late)) return [];

  const from = Math.min(...confirmed.map((step) => step.return));
  const fromTime = Math.min(...confirmed.map((step) => step.returnedAt));
  const expiry = confirmed.at(-1).calledAt + Math.min(...grant.map(({ ttlMs }) => ttlMs)) * 990_000;
  const released = next('release')?.call ?? Infinity;
  const covers = (position, time) => position >= from && position < released && time < expiry;
  return [{ owner: acquire.owner, from, fromTime, covers }];
}
