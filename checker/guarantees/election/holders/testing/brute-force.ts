// A second judge of shared locks that shares no code with the first. It takes the plain records of random-holders.ts,
// and asks the definitions in checker/guarantees/README.md of every tick of the clock.
import { recoveryMs, tickMs, ttlMs } from './random-holders.ts';

export function bruteForce({ bids, faults, permits, end }) {
  const ticks = Array.from({ length: end / tickMs }, (_, at) => (at + 0.5) * tickMs);
  const terms = bids.filter(({ won }) => won !== undefined);
  const pairs = terms.flatMap((a) => terms.filter((b) => a !== b).map((b) => [a, b]));
  const hasModes = bids.some(({ mode }) => mode);

  const hasDowngraded = ({ inner }, at) => inner?.mode === 'read' && inner.released === 'write' && inner.left < at;
  const reads = (term, at) => term.mode === 'read' || hasDowngraded(term, at);
  const holds = ({ won, no, resign, crash }, at) => won < at && ![no, resign, crash].some((time) => time < at);
  const excused = ({ client, asked }, at) =>
    faults.some(
      ({ name, target, from, to }) =>
        name === 'client-pause' && target === client && from < at && at < to + ttlMs && to > asked,
    );
  const counts = (term, at) => holds(term, at) && term.yes[0] > at && !excused(term, at);
  const areTooMany = (some, at) =>
    hasModes ? some.length > 1 && some.some((term) => !reads(term, at)) : some.length > permits;
  const isEverTooMany = (test) =>
    ticks.some((at) =>
      areTooMany(
        terms.filter((term) => test(term, at)),
        at,
      ),
    );

  const isOpen = ({ asked, won, refused }, at) => asked < at && at < (won ?? refused);
  function waitsInVain(bid, couldWin) {
    let length = 0;
    return ticks.some((at) => {
      const excuses = faults.filter(({ name, target }) => name !== 'client-crash' || target === bid.client);
      const isCalm = !excuses.some(({ from, to }) => from < at && at < to);
      const holders = terms.filter((term) => holds(term, at));
      length = isOpen(bid, at) && !(bid.cancel < at) && isCalm && couldWin(holders, at) ? length + tickMs : 0;
      return length >= ttlMs + recoveryMs;
    });
  }
  function hasRoom({ mode }, holders, at) {
    if (mode !== 'read') return holders.length < permits;
    return ![...holders, ...bids.filter((bid) => isOpen(bid, at))].some((other) => other.mode === 'write');
  }

  const sinceWin = (term) =>
    ticks.filter((at) => counts(term, at)).filter((at, nth) => at === term.won + (nth + 0.5) * tickMs);
  const tokensFall = ([a, b]) =>
    a.token !== undefined &&
    (a.mode !== 'read' || b.mode !== 'read') &&
    (a.token === b.token || (b.token < a.token && (b.asked > a.won || sinceWin(a).at(-1) < sinceWin(b)[0])));
  const actsUnfenced = ([a, b]) =>
    a.acts.some((at) =>
      a.token === undefined
        ? counts(b, at) && !excused(a, at) && areTooMany([a, b], at)
        : b.token > a.token && b.acts.some((time) => time < at && !(reads(a, at) && reads(b, time))),
    );

  const isShared = hasModes || permits > 1;
  const broken = {
    [isShared ? 'holder-limit' : 'one-leader']: isEverTooMany(counts),
    shares: isShared && bids.some((bid) => waitsInVain(bid, (holders, at) => hasRoom(bid, holders, at))),
    recovers: bids.some((bid) => waitsInVain(bid, (holders) => holders.length === 0)),
    'rising-tokens': permits === 1 && pairs.some(tokensFall),
    'fenced-effects': permits === 1 && pairs.some(actsUnfenced),
  };
  return { broken: Object.keys(broken).filter((name) => broken[name]), wasEverOverfull: isEverTooMany(holds) };
}
