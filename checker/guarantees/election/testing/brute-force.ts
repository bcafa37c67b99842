// A second judge of elections that shares no code with the first. It takes the plain records of random-elections.ts,
// and asks the definitions in docs/elections.md of every tick of the clock and every pair of terms.
import { recoveryMs, tickMs, ttlMs } from './random-elections.ts';

const bound = ttlMs + recoveryMs;

export function bruteForce({ bids, faults, stalls, end, checked }) {
  const ticks = Array.from({ length: end / tickMs }, (_, at) => (at + 0.5) * tickMs);
  const touches = (one, client) => one.target === client || one.target === 'n1' || one.target === undefined;
  const during = (list, client, at) => list.some((one) => touches(one, client) && one.from < at && at < one.to);
  const terms = bids.filter(({ won }) => won !== undefined);
  const pairs = terms.flatMap((a) => terms.filter((b) => a !== b && a.key === b.key).map((b) => [a, b]));

  const crashed = ({ client, asked }, at) =>
    faults.some(({ name, target, from }) => name === 'client-crash' && target === client && asked < from && from < at);
  const pauses = faults.filter(({ name }) => name === 'client-pause');
  const timeIn = (from, to, holds) => tickMs * ticks.filter((at) => from < at && at < to && holds(at)).length;
  const gaps = terms.flatMap(({ client, won, sent }) => {
    const runs = (at) => !during([...faults, ...stalls], client, at);
    const lengths = sent.map((time, nth) => timeIn(sent[nth - 1] ?? won, time, runs)).filter((ms) => ms < ttlMs);
    return lengths.reduce((a, b) => a + b, 0) >= ttlMs ? lengths.map((ms) => ({ client, ms })) : [];
  });
  function gapOf(client) {
    const known = [gaps.filter((gap) => gap.client === client), gaps].find((some) => some.length > 0);
    return known ? Math.max(...known.map(({ ms }) => ms)) + ttlMs / 20 : 0.9 * ttlMs;
  }
  const costsLease = ({ target, to }) =>
    timeIn(to - ttlMs, to, (at) => during(pauses, target, at)) + gapOf(target) >= ttlMs;
  const freezes = [...pauses.filter(costsLease), ...stalls];
  const excused = ({ client, asked }, at) =>
    freezes.some((one) => touches(one, client) && one.from < at && at < one.to + ttlMs && one.to > asked);
  const leads = (term, at) => term.won < at && !(term.no < at) && !(term.resign < at) && !crashed(term, at);
  const certain = (term, at) => leads(term, at) && (!checked || term.yes.some((time) => time > at));
  const counts = (term, at) => certain(term, at) && !excused(term, at);

  /** Whether there is a stretch in which `holds` is always true, and that lasts the bound without its stalls. */
  function lastsTheBound(client, holds) {
    let length = 0;
    return ticks.some((at) => {
      length = holds(at) ? length + (during(stalls, client, at) ? 0 : tickMs) : 0;
      return length >= bound;
    });
  }

  const delayed = (late, term) =>
    [...faults, ...stalls].some((one) => touches(one, late.client) && one.to > late.asked && one.from < term.won);
  const replaces = (b, a) => b.won > a.won && (b.asked > a.won || b.token > a.token || !delayed(b, a));
  const timesOf = (term) => ticks.filter((at) => counts(term, at));
  const certainTimes = new Map(terms.map((term) => [term, timesOf(term)]));
  const sinceWin = (term) => certainTimes.get(term).filter((at, nth) => at === term.won + (nth + 0.5) * tickMs);
  const ledBefore = (a, b) => sinceWin(a).at(-1) < sinceWin(b)[0];

  /** Whether pauses that are no freezes may have kept one of the two from stepping down until `to`. */
  function explained(both, from, to) {
    const brief = pauses.filter((one) => !costsLease(one));
    const paused = timeIn(from - ttlMs / 10, to + ttlMs / 10, (at) =>
      both.some(({ client }) => during(brief, client, at)),
    );
    const wasAskedLittle = ({ yes, no }) => [...yes, no].filter((time) => from <= time && time <= to).length <= 2;
    return paused >= to - from && both.some(wasAskedLittle);
  }
  function overlap(a, b) {
    const shared = certainTimes.get(a).filter((at) => counts(b, at));
    const starts = shared.filter((at) => !shared.includes(at - tickMs));
    const ends = shared.filter((at) => !shared.includes(at + tickMs));
    return starts.some((at, nth) => !explained([a, b], at - tickMs / 2, ends[nth] + tickMs / 2));
  }

  const broken = {
    'one-leader': pairs.some(([a, b]) => overlap(a, b)),
    'loss-noticed':
      checked &&
      pairs.some(
        ([a, b]) =>
          replaces(b, a) &&
          lastsTheBound(a.client, (at) => at > b.won && certain(a, at) && !during(faults, a.client, at)),
      ),
    'keeps-lead': terms.some(
      ({ client, asked, no }) =>
        no !== undefined &&
        !ticks.some(
          (at) =>
            at < no &&
            ((at > no - bound - tickMs && during(faults, client, at)) ||
              (at > Math.max(no - bound - tickMs, asked - ttlMs) && during(stalls, client, at))),
        ),
    ),
    recovers: bids.some((bid) =>
      lastsTheBound(
        bid.client,
        (at) =>
          bid.asked < at &&
          !(bid.won < at) &&
          !(bid.cancel < at) &&
          !crashed(bid, at) &&
          !faults.some(({ from, to }) => from < at && at < to) &&
          !terms.some((term) => term.key === bid.key && leads(term, at)),
      ),
    ),
    'rising-tokens': pairs.some(
      ([a, b]) =>
        a.token !== undefined && (a.token === b.token || (b.token < a.token && (b.asked > a.won || ledBefore(a, b)))),
    ),
    'fenced-effects': pairs.some(([a, b]) =>
      a.acts.some((at) =>
        a.token === undefined
          ? counts(b, at) && !excused(a, at) && !explained([a, b], Math.max(a.won, b.won), at)
          : b.token > a.token && b.acts.some((time) => time < at),
      ),
    ),
  };
  return Object.keys(broken).filter((name) => broken[name]);
}
