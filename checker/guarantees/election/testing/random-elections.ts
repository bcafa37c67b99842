// Random elections, as plain records and as histories. No two events share a tick, so their order is never in doubt.
import fc from 'fast-check';
import { endsAt, fault, message, script, stall, term, waits } from './script.ts';

export const [ttlMs, recoveryMs, tickMs] = [1000, 2000, 10];

const clients = ['c0', 'c1', 'c2'];
const gap = fc.oneof({ weight: 5, arbitrary: fc.integer({ min: 1, max: 60 }) }, fc.integer({ min: 60, max: 420 }));
const bid = fc.record({
  key: fc.constantFrom('a', 'a', 'b'),
  gaps: fc.array(gap, { minLength: 9, maxLength: 9 }),
  ending: fc.constantFrom('resigns', 'resigns', 'resigns', 'loses', 'crashes', 'leaves', 'crashes-waiting'),
  yeses: fc.nat(2),
  acts: fc.boolean(),
  sends: fc.boolean(),
  polls: fc.oneof(
    { weight: 3, arbitrary: fc.constant([]) },
    fc.array(fc.constantFrom('sent', 'sent', 'received'), { maxLength: 3 }),
  ),
  answerMs: fc.constantFrom(0, 0, 30, 400),
  tokenOffset: fc.constantFrom(0, 0, 0, 0, -30, -200, 'same'),
});
const disturbance = fc.record({
  name: fc.constantFrom(
    'client-pause',
    'client-pause',
    'client-cut',
    'slow-reply',
    'kill',
    'stall',
    'stall',
    'runner-stall',
    'store-stall',
  ),
  brief: fc.boolean(),
  client: fc.constantFrom(...clients),
  from: fc.nat(1200),
  length: fc.integer({ min: 50, max: 200 }),
});

function build({ plans, disturbances, checked, tokens }) {
  const taken = new Set([0]);
  function free(ms) {
    while (taken.has(ms)) ms += tickMs;
    taken.add(ms);
    return ms;
  }
  const election = { bids: [], faults: [], stalls: [], checked };
  for (const [number, client] of clients.entries()) {
    let now = 0;
    for (const { key, gaps, ending, yeses, acts, sends, polls, answerMs, tokenOffset } of plans[number]) {
      let step = 0;
      const next = () => (now = free(now + tickMs * gaps[step++ % gaps.length]));
      const made = { client, key, asked: next(), polls: polls.map((kind) => ({ kind, at: next() })) };
      election.bids.push(made);
      if (ending === 'leaves') Object.assign(made, { cancel: next(), refused: next() });
      else if (ending !== 'crashes-waiting') {
        Object.assign(made, { won: next(), yes: [], answerMs, acts: [], sent: [] });
        if (tokens) made.token = tokenOffset === 'same' ? 1 : made.won / tickMs + tokenOffset;
        for (let count = 0; count < yeses; count++) {
          if (sends) made.sent.push(next(), next(), next());
          if (checked) made.yes.push(next());
          now += answerMs;
          if (acts) made.acts.push(next());
        }
        if (ending === 'loses' && checked) made.no = next();
        if (ending !== 'crashes') made.resign = next();
      }
      if (ending.startsWith('crashes'))
        election.faults.push({ name: 'client-crash', target: client, from: next(), to: next() });
    }
  }
  for (const { name, brief, client, from, length } of disturbances) {
    const start = free(from * tickMs);
    const times = { from: start, to: free(start + (brief ? 1 + (length % 25) : length) * tickMs) };
    const target = { kill: 'n1', 'store-stall': 'store', 'runner-stall': undefined, stall: client };
    const list = name.endsWith('stall') ? election.stalls : election.faults;
    list.push({ name, target: name in target ? target[name] : client, ...times });
  }
  election.checked = election.bids.some(({ yes, no }) => yes?.length > 0 || no !== undefined);
  return { ...election, end: Math.max(...taken) + 50 * tickMs };
}

export const randomElections = fc
  .record({
    plans: fc.array(fc.array(bid, { maxLength: 3 }), { minLength: clients.length, maxLength: clients.length }),
    disturbances: fc.array(disturbance, { maxLength: 6 }),
    checked: fc.constantFrom(true, true, true, false),
    tokens: fc.boolean(),
  })
  .map(build);

export const historyOfElection = ({ bids, faults, stalls, end }) =>
  script(
    ...bids.map(({ client, won, refused, ...rest }) =>
      won === undefined ? waits(client, rest.asked, refused, rest) : term(client, won, rest),
    ),
    ...bids.flatMap(({ client, key, polls }) => polls.map(({ kind, at }) => message(kind, client, at, { key }))),
    ...faults.map(({ name, target, from, to }) => fault(name, target, from, to)),
    ...stalls.map(({ target, from, to }) => stall(target === 'store' ? { store: true } : { client: target }, from, to)),
    endsAt(end),
  );
