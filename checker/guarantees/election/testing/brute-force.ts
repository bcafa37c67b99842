// A second judge of elections that shares no code with the first. It takes the plain records of random-elections.ts,
// and asks the definitions in checker/guarantees/README.md of every tick of the clock and every pair of terms.
import { recoveryMs, tickMs, ttlMs } from './random-elections.ts';

const pipeMs = 50;

/** The guarantees that are `broken`, and those that are `doubtful` because stalls could explain every breach. */
export function bruteForce({ bids, faults, stalls, end, checked }) {
  const ticks = Array.from({ length: end / tickMs }, (_, at) => (at + 0.5) * tickMs);
  const timeIn = (from, to, holds) => tickMs * ticks.filter((at) => from < at && at < to && holds(at)).length;
  /** The stretches of time in which something holds without a break. */
  function stretches(holds) {
    const found = [];
    for (const at of ticks.filter(holds)) {
      if (found.at(-1)?.to === at - tickMs / 2) found.at(-1).to += tickMs;
      else found.push({ from: at - tickMs / 2, to: at + tickMs / 2 });
    }
    return found.map(({ from, to }) => ({ from, to, length: to - from }));
  }

  const touches = ({ target }, client) => [client, 'n1', 'store', undefined].includes(target);
  const during = (list, client, at) => list.some((one) => touches(one, client) && one.from < at && at < one.to);
  const named = (...names) => faults.filter(({ name }) => names.includes(name));
  const [pauses, ofServers, ofLinks] = [named('client-pause'), named('kill'), named('client-cut', 'slow-reply')];
  const withoutCrashes = faults.filter(({ name }) => name !== 'client-crash');
  const terms = bids.filter(({ won }) => won !== undefined);
  const pairs = terms.flatMap((a) => terms.filter((b) => a !== b && a.key === b.key).map((b) => [a, b]));

  const isOutage = (stall) => ofServers.some(({ from, to }) => from <= stall.to && to >= stall.from - ttlMs);
  const realStalls = stalls.filter((stall) => stall.target !== 'store' || !isOutage(stall));
  const inStall = (stall, at) =>
    stall.from < at && at < stall.to && !(stall.target?.startsWith('c') && during(pauses, stall.target, at));
  const stalled = (client, at) => realStalls.some((stall) => touches(stall, client) && inStall(stall, at));
  const runs = (client) => (at) => !during(faults, client, at) && !stalled(client, at);

  const gaps = terms.flatMap(({ client, won, sent }) => {
    const lengths = sent
      .map((time, nth) => timeIn(sent[nth - 1] ?? won, time, runs(client)))
      .filter((ms) => ms < ttlMs);
    return lengths.reduce((a, b) => a + b, 0) >= ttlMs ? lengths.map((ms) => ({ client, ms })) : [];
  });
  function spareOf(client) {
    const known = [gaps.filter((gap) => gap.client === client), gaps].find((some) => some.length > 0);
    return ttlMs - (known ? Math.max(...known.map(({ ms }) => ms)) + ttlMs / 20 : 0.9 * ttlMs);
  }
  const excuses = pauses.map((pause) => {
    const { target, to } = pause;
    const paused = Math.max(
      pause.to - pause.from,
      timeIn(to - ttlMs, to, (at) => during(pauses, target, at)),
    );
    return { ...pause, until: to + (paused >= spareOf(target) ? ttlMs : pipeMs) };
  });
  const excusesOf = ({ client, asked }) => excuses.filter(({ target, to }) => target === client && to > asked);
  const excused = (term, at) => excusesOf(term).some(({ from, until }) => from <= at && at <= until);

  const crashed = ({ client, asked }, at) =>
    named('client-crash').some(({ target, from }) => target === client && asked < from && from < at);
  const leads = (term, at) => term.won < at && !(term.no < at) && !(term.resign < at) && !crashed(term, at);
  const believed = ({ yes, answerMs }, at) => yes.some((time) => Math.max(time, time + answerMs - pipeMs) > at);
  const certain = (term, at) => leads(term, at) && (!checked || believed(term, at));
  const counts = (term, at) => certain(term, at) && !excused(term, at);

  const longStalls = (client) =>
    realStalls
      .filter((stall) => touches(stall, client))
      .flatMap((stall) => stretches((at) => inStall(stall, at)))
      .filter(({ length }) => length >= ttlMs / 2);
  const delayed = (late, term) =>
    [...faults.filter((fault) => touches(fault, late.client)), ...longStalls(late.client)].some(
      ({ from, to }) => to > late.asked && from < term.won,
    );
  const touchedBy = (term, at) =>
    faults.some((one) => touches(one, term.client) && one.from < at && one.to > term.asked);
  const mayBeFalse = (b, a) => leads(a, b.won) && touchedBy(b, b.won) && !touchedBy(a, b.won);
  const replaces = (b, a) =>
    b.won > a.won && (b.token > a.token || (!mayBeFalse(b, a) && (b.asked > a.won || !delayed(b, a))));
  const replacedAt = (a) => Math.min(...pairs.filter(([one, b]) => one === a && replaces(b, a)).map(([, b]) => b.won));
  const sinceWin = (term) => stretches((at) => counts(term, at)).find(({ from }) => from === term.won);
  const ledBefore = (a, b) => sinceWin(a)?.to < sinceWin(b)?.from;

  function overlap(both, from, to) {
    const excess = Math.min(to - from, ...both.map(({ client }) => Math.max(spareOf(client), to - from - ttlMs)));
    return { clients: both.map(({ client }) => client), from, to, excess };
  }
  const beyond = (bound, client) => (span) =>
    span.length >= bound(span) ? { ...span, clients: [client], excess: span.length - bound(span) } : [];

  const silences = bids.flatMap(({ client, polls }) =>
    polls.flatMap(({ kind, at }, nth) => (kind === 'sent' ? timeIn(polls[nth - 1]?.at ?? at, at, runs(client)) : [])),
  );
  function recoveryBound({ from, to }) {
    if (silences.length === 0) return ttlMs + recoveryMs;
    const failedOver = ofServers.some((fault) => fault.from <= to && fault.to >= from - ttlMs - recoveryMs);
    return ttlMs + (failedOver ? recoveryMs : ttlMs) + Math.max(...silences);
  }
  function waitsInVain(bid) {
    const rivals = bids.filter(({ key }) => key === bid.key);
    const waits = (at) => bid.asked < at && !(bid.won < at) && !(bid.cancel < at) && !crashed(bid, at);
    const isHeard = rivals.some(
      ({ client, polls, sent = [] }) => client === bid.client && polls.length + sent.length > 0,
    );
    const cuts = ofLinks.filter(({ target, to }) => isHeard && target === bid.client && to > bid.asked);
    const backsOff = (at) =>
      cuts.some(({ from, to }) => to < at && at < (bid.polls.find((poll) => poll.at > to)?.at ?? 2 * to - from));
    return (at) =>
      waits(at) &&
      !(at < bid.polls[0]?.at) &&
      !backsOff(at) &&
      !rivals.some(
        (rival) =>
          during(rival.client === bid.client ? faults : withoutCrashes, rival.client, at) ||
          (rival.won !== undefined && leads(rival, at)),
      );
  }

  const breaches = {
    'one-leader': pairs.flatMap(([a, b]) =>
      stretches((at) => counts(a, at) && counts(b, at)).map(({ from, to }) => overlap([a, b], from, to)),
    ),
    'loss-noticed': terms.flatMap((term) => {
      const since = replacedAt(term);
      const stale = stretches((at) => checked && at > since && certain(term, at) && !during(faults, term.client, at));
      const longest = stale.toSorted((a, b) => b.length - a.length).slice(0, 1);
      return longest.flatMap(beyond(() => ttlMs + recoveryMs, term.client));
    }),
    'keeps-lead': terms.flatMap((term) => {
      const { client, won, no } = term;
      if (no === undefined || faults.some((one) => touches(one, client) && one.from < no && one.to >= won - ttlMs))
        return [];
      return {
        clients: [client],
        from: Math.max(won, Math.min(no - ttlMs, replacedAt(term))),
        to: no,
        excess: ttlMs / 10,
      };
    }),
    recovers: bids
      .flatMap((bid) => stretches(waitsInVain(bid)).flatMap(beyond(recoveryBound, bid.client)))
      .map((breach) => ({ ...breach, excess: Math.min(breach.excess, breach.length / 5) })),
    'rising-tokens': pairs.flatMap(([a, b]) => {
      const isSure = a.token !== undefined && (a.token === b.token || (b.token < a.token && b.asked > a.won));
      if (!isSure && !(b.token < a.token && ledBefore(a, b))) return [];
      return { clients: [b.client], from: b.won, to: b.won, excess: isSure ? Infinity : spareOf(b.client) };
    }),
    'fenced-effects': pairs.flatMap(([a, b]) => {
      if (a.token !== undefined) {
        const isStale = a.acts.some((at) => b.token > a.token && b.acts.some((time) => time < at));
        return isStale ? { clients: [], from: 0, to: 0, excess: Infinity } : [];
      }
      const last = a.acts.findLast((at) => counts(b, at) && !excused(a, at));
      const woke = excusesOf(a).flatMap(({ until }) => (until < last ? until : []));
      return last === undefined ? [] : overlap([a, b], Math.max(a.won, b.won, ...woke), last);
    }),
  };

  function couldBeStalls({ clients, from, to, excess }) {
    const lost = stretches((at) => from - ttlMs < at && at < to && clients.some((client) => stalled(client, at)))
      .filter(({ length }) => length >= excess / 20 || length >= ttlMs / 50)
      .reduce((sum, { length }) => sum + length, 0);
    return lost > 0 && lost >= excess;
  }
  const breached = Object.keys(breaches).filter((name) => breaches[name].length > 0);
  const doubtful = breached.filter((name) => breaches[name].every(couldBeStalls));
  return { broken: breached.filter((name) => !doubtful.includes(name)), doubtful };
}
