import type { StoryLine } from '../../judgement.ts';
import { slot } from '../../slot.ts';
import { overlaps } from '../overlaps.ts';
import { higherBefore } from '../ownership/rising-tokens.ts';
import { spellToken } from '../ownership/grants/token.ts';
import type { ElectorCall } from './terms/campaigns.ts';
import type { Breach, ElectionLedger } from './guarantees.ts';
import { mayCoexist } from './holders/coexist.ts';
import { amongRivals, holderAt } from './holders/holdings.ts';
import { hasToken } from './rising-tokens.ts';
import { inOrder, keyName, lasted, won } from './story.ts';
import { overlapBetween } from './terms/term-overlaps.ts';
import { type Election, isExcusedAt, type KeyElection, type Term } from './terms/terms.ts';
import { SpanIndex } from './terms/time-spans.ts';

function accepted({ client }: Term, act: ElectorCall, how: string): StoryLine {
  return { time: act.returnedAt, who: client, text: `had its work accepted, ${how}`, operation: act.call };
}

/** Broken when an act is accepted although one with a higher token was accepted before its call. */
export function judgeActsWithTokens(ofKey: KeyElection, ledger: ElectionLedger): Breach[] {
  const { key, terms } = ofKey;
  const acts = terms.filter(hasToken).flatMap((term) => term.acts.map((act) => ({ ...act, token: term.token, term })));
  const actor = ({ term, calledAt }: (typeof acts)[number]) => holderAt(term, calledAt);
  const higherFor = amongRivals(
    acts.filter(({ outcome }) => outcome === 'ok'),
    actor,
    higherBefore,
  );
  return acts.flatMap((act): Breach[] => {
    const newer = act.outcome === 'info' ? undefined : higherFor(actor(act))(act);
    if (newer && act.outcome === 'fail') ledger.exercised('fenced-effects');
    if (!newer || act.outcome === 'fail') return [];
    const [low, high] = [spellToken(act.token), spellToken(newer.token)];
    const describe = () => ({
      headline: `work on ${keyName(key)} was accepted with token ${low} after token ${high}`,
      explanation:
        `The work of ${act.term.client} was accepted after that of ${newer.term.client}, which had the higher token. ` +
        'Whatever the lead protects must refuse a token below the highest that it has accepted.',
      story: inOrder([accepted(newer.term, newer, `with token ${high}`), accepted(act.term, act, `with token ${low}`)]),
    });
    const when = { from: act.calledAt, to: act.returnedAt, time: act.returnedAt };
    const who = { clients: [act.term.client], excess: Infinity };
    return [{ guarantee: 'fenced-effects', anomaly: 'stale-token', ofKey, ...when, ...who, describe }];
  });
}

/**
 * Broken when an act without a token is accepted inside another's certain term, unless its own term is excused.
 * `excused` is how many accepted acts were.
 */
export function judgeActsWithoutTokens(
  ofKey: KeyElection,
  election: Election,
): { breaches: Breach[]; excused: number } {
  const { key, terms } = ofKey;
  const activeTime = (term: Term) => ({
    from: term.returnedAt,
    to: Math.max(term.endedAt, term.acts.findLast(({ outcome }) => outcome !== 'info')?.returnedAt ?? -Infinity),
  });
  const actsOf = new Map<Term, SpanIndex<ElectorCall>>();
  const breaches: Breach[] = [];
  let excused = 0;
  function judge(actor: Term, leader: Term): void {
    if (actor.token) return;
    const acts = slot(
      actsOf,
      actor,
      () => new SpanIndex(actor.acts, ({ calledAt }) => ({ from: calledAt, to: calledAt })),
    );
    const taken = leader.unexcused
      .flatMap(({ from, to }) =>
        acts.touching({ from, to }).filter((act) => act.outcome === 'ok' && act.calledAt > from && act.returnedAt < to),
      )
      .filter((act) => !mayCoexist([actor, leader].map((term) => holderAt(term, act.returnedAt))));
    const act = taken.findLast(({ returnedAt }) => !isExcusedAt(actor, returnedAt));
    if (!act) {
      excused += taken.length;
      return;
    }
    const describe = () => ({
      headline: `${actor.client} worked on ${keyName(key)} while ${leader.client} led it`,
      explanation:
        `The work of ${actor.client} was accepted while ${leader.client} believed that it led. It carried no token, so ` +
        'nothing could tell which of the two was the real leader.',
      story: inOrder([won(actor), won(leader), accepted(actor, act, 'without a token'), ...lasted(leader)]),
    });
    const woke = actor.excuses.map(({ to }) => to).filter((to) => to < act.returnedAt);
    const both = { from: Math.max(actor.returnedAt, leader.returnedAt, ...woke), to: act.returnedAt };
    const overlap = overlapBetween(actor, leader, both, ofKey, election);
    const kind = { guarantee: 'fenced-effects', anomaly: 'unfenced-act' } as const;
    breaches.push({ ...overlap, ...kind, ofKey, time: act.returnedAt, overlap, describe });
  }
  for (const [one, other] of overlaps(terms, activeTime)) {
    if (mayCoexist([one, other], election.permits)) continue;
    judge(one, other);
    judge(other, one);
  }
  return { breaches, excused };
}
