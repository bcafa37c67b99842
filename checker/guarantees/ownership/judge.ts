import { Ledger } from '../ledger.ts';
import type { Judge } from '../../judgement.ts';
import { advice } from './advice.ts';
import { drawGrants } from './drawing.ts';
import { judgeExclusiveGrants } from './exclusive-grants.ts';
import { judgeFencedEffects, requireRisingTokens } from './fenced-effects.ts';
import { grantsOfKey } from './grants/grants.ts';
import { untested } from './guarantees.ts';
import { Holders } from './grants/holders.ts';
import { judgeRecovers } from './recovers.ts';
import { judgeRisingTokens } from './rising-tokens.ts';
import { stepOf, stepsByKey } from './grants/steps.ts';
import { timelineOf } from './grants/timeline.ts';

/** Leases: `acquire`, `heartbeat`, `release` and `act`, each with the value `{owner, ttlMs?, token?}`. */
export const ownership: Judge = {
  name: 'ownership',
  guarantees: Object.keys(untested),
  advice,
  terms: drawGrants,
  timesStore: ({ f }) => f !== 'act',
  judge({ operations, marks }) {
    const ledger = new Ledger(untested, marks);
    const steps = operations.map(stepOf);
    const timeline = timelineOf(steps);
    const keys = stepsByKey(steps);
    const held = keys.map((ofKey) => {
      const grants = grantsOfKey(ofKey, timeline);
      const holders = new Holders(grants);
      judgeRisingTokens(ofKey, ledger);
      judgeFencedEffects(ofKey, grants, holders, ledger);
      return { steps: ofKey, holders };
    });
    judgeExclusiveGrants(held, ledger);
    requireRisingTokens(
      steps.every(({ f, token }) => f !== 'act' || token),
      ledger,
    );
    const remark = judgeRecovers(keys, marks, ledger);
    return { ...ledger.result(), ...(typeof remark === 'string' && { remarks: [remark] }) };
  },
};
