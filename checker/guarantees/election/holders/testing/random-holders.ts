// Random histories of shared and re-entrant locks on one key. No two events share a tick, so their order is never in doubt.
import fc from 'fast-check';
import { bounds, endsAt, fault, script, term, waits } from '../../testing/script.ts';
import { inMode, reenters, resigns } from './script.ts';

export const [ttlMs, recoveryMs, tickMs] = [1000, 2000, 20];

const clients = ['c0', 'c1', 'c2', 'c3'];
const gap = fc.oneof({ weight: 6, arbitrary: fc.integer({ min: 1, max: 20 }) }, fc.integer({ min: 20, max: 260 }));
const bid = fc.record({
  gaps: fc.array(gap, { minLength: 9, maxLength: 9 }),
  mode: fc.constantFrom('read', 'read', 'write'),
  ending: fc.constantFrom('resigns', 'resigns', 'resigns', 'loses', 'crashes', 'leaves'),
  inner: fc.constantFrom('none', 'none', 'same', 'downgrade', 'also-reads'),
  tokenOffset: fc.constantFrom(0, 0, 0, 0, 0, 0, -100, 'same'),
});
const disturbance = fc.record({
  name: fc.constantFrom('client-pause', 'client-cut'),
  target: fc.constantFrom(...clients),
  from: fc.nat(500),
  length: fc.integer({ min: 50, max: 90 }),
});

function build({ plans, disturbances, lock, tokens }) {
  const taken = new Set([0]);
  function free(ms) {
    while (taken.has(ms)) ms += tickMs;
    taken.add(ms);
    return ms;
  }
  const [bids, faults] = [[], []];
  for (const [number, client] of clients.entries()) {
    let now = 0;
    for (const { gaps, mode, ending, inner, tokenOffset } of plans[number]) {
      let step = 0;
      const next = () => (now = free(now + tickMs * gaps[step++ % gaps.length]));
      const made = { client, mode: lock === 'read-write' ? mode : undefined, asked: next() };
      bids.push(made);
      if (ending === 'leaves') {
        Object.assign(made, { cancel: next(), refused: next() });
        continue;
      }
      made.won = next();
      if (tokens) made.token = tokenOffset === 'same' ? 1 : made.won / tickMs + tokenOffset;
      const first = next();
      if (inner !== 'none') {
        const innerMode = made.mode && (inner === 'same' ? mode : 'read');
        const released = inner === 'downgrade' ? made.mode : innerMode;
        made.inner = { entered: next(), mode: innerMode, left: next(), released };
      }
      Object.assign(made, { acts: [first, next()], yes: [next()] });
      if (ending === 'loses') made.no = next();
      if (ending === 'crashes')
        faults.push({ name: 'client-crash', target: client, from: (made.crash = next()), to: next() });
      else made.resign = next();
    }
  }
  for (const { name, target, from, length } of disturbances) {
    const start = free(from * tickMs);
    faults.push({ name, target, from: start, to: free(start + length * tickMs) });
  }
  return { bids, faults, permits: lock === 'read-write' ? 1 : lock, end: Math.max(...taken) + tickMs };
}

export const randomHolders = fc
  .record({
    plans: fc.tuple(...clients.map(() => fc.array(bid, { minLength: 1, maxLength: 2 }))),
    disturbances: fc.array(disturbance, { maxLength: 2 }),
    lock: fc.constantFrom(1, 2, 3, 'read-write', 'read-write'),
    tokens: fc.boolean(),
  })
  .map(build);

function eventsOfBid({ client, mode, won, refused, inner, ...rest }) {
  if (won === undefined) return inMode(mode, waits(client, rest.asked, refused, rest));
  const nested = inner
    ? [reenters(client, inner.entered, inner.mode), resigns(client, inner.left, inner.released)]
    : [];
  return [inMode(mode, term(client, won, rest)), ...nested].flat();
}

export const historyOfHolders = ({ bids, faults, permits, end }) =>
  script(
    bounds({ recoveryMs, permits }),
    ...bids.map(eventsOfBid),
    ...faults.map(({ name, target, from, to }) => fault(name, target, from, to)),
    endsAt(end),
  );
