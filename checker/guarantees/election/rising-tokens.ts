import type { ViolationText } from '../ledger.ts';
import { higherBefore } from '../ownership/rising-tokens.ts';
import { spellToken, type TokenParts } from '../ownership/grants/token.ts';
import type { Breach, ElectionLedger } from './guarantees.ts';
import { amongRivals } from './holders/holdings.ts';
import { campaigned, inOrder, keyName, lasted, won } from './story.ts';
import type { Election, KeyElection, Term } from './terms/terms.ts';

export type TermWithToken = Term & { token: TokenParts };

export const hasToken = (term: Term): term is TermWithToken => term.token !== undefined;

/**
 * Broken when two terms that may not coexist share a token, or a later one has a lower token. A term is later if its campaign was called
 * after the other had won, or if neither is excused and it became certain after the other had ceased to be.
 */
export function judgeRisingTokens(ofKey: KeyElection, { freezes }: Election, ledger: ElectionLedger): Breach[] {
  const { key } = ofKey;
  const terms = ofKey.terms.filter(hasToken);
  if (terms.length > 1 && terms.some(({ mode }) => mode !== 'read')) ledger.exercised('rising-tokens');

  function certainTime(term: TermWithToken) {
    const sinceWin = term.unexcused.find(({ from }) => from === term.returnedAt);
    return sinceWin && { call: sinceWin.from, return: sinceWin.to, token: term.token, term };
  }
  const searchesFor = amongRivals(
    terms,
    (term) => term,
    (rivals) => ({
      wonBefore: higherBefore(rivals),
      ledBefore: higherBefore(rivals.flatMap((term) => certainTime(term) ?? [])),
      firstWith: new Map(rivals.toReversed().map((term) => [spellToken(term.token), term])),
    }),
  );
  const breaches: Breach[] = [];
  for (const term of terms) {
    const broken = (anomaly: string, excess: number, describe: () => ViolationText) => {
      const when = { from: term.returnedAt, to: term.returnedAt, time: term.returnedAt };
      breaches.push({ guarantee: 'rising-tokens', anomaly, ofKey, ...when, clients: [term.client], excess, describe });
    };
    const { wonBefore, ledBefore, firstWith } = searchesFor(term);
    const token = spellToken(term.token);
    const twin = firstWith.get(token);
    const certain = certainTime(term);
    const earlier = wonBefore(term) ?? (certain && ledBefore(certain)?.term);
    if (twin && twin.return < term.return) {
      broken('shared-token', Infinity, () => ({
        headline: `two terms on ${keyName(key)} had the same token, ${token}`,
        explanation:
          `${twin.client} won with the token ${token}, and later so did ${term.client}. ` +
          'Whatever the lead protects cannot tell the two terms apart, and will accept the work of both.',
        story: inOrder([won(twin), won(term)]),
      }));
      continue;
    }
    if (!earlier) continue;
    // A win that was held up until its lease had run out has an old token by right.
    broken('falling-token', wonBefore(term) ? Infinity : freezes.spareTime(term), () => ({
      headline: `the token of ${keyName(key)} fell from ${spellToken(earlier.token)} to ${token}`,
      explanation:
        `${term.client} led after ${earlier.client}, but with a lower token. ` +
        'Whatever the lead protects will take the old leader for the new one.',
      story: inOrder([won(earlier), ...lasted(earlier), campaigned(term), won(term)]),
    }));
  }
  return breaches;
}
