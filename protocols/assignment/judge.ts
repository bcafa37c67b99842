import type { Judge } from '../../checker/judgement.ts';
import { casRegister } from '../../checker/linearizability/linearizable.ts';
import { protocolJudge } from '../runtime/judging/judge.ts';
import { advice } from './advice.ts';
import { judgeDelivery } from './delivery.ts';
import { schemas, recordsPrefix, untested } from './events.ts';
import { judgeQuiet, judgeTokens } from './fencing.ts';
import { judgeEvictions, judgeRecovers } from './shares.ts';

const protocol = protocolJudge({
  name: 'assignment',
  schemas,
  calls: ['write', 'cas', 'act'],
  untested,
  advice,
  timesStore: ({ f }) => f !== 'act',
  checks: [judgeTokens, judgeEvictions, judgeQuiet, judgeRecovers, judgeDelivery],
});

/** Partitions among instances. The records are registers, and the rest is the protocol on top of them. */
export const assignment: Judge = {
  name: protocol.name,
  guarantees: [...casRegister.guarantees, ...protocol.guarantees],
  advice: { ...casRegister.advice, ...protocol.advice },
  async judge(history, options) {
    const above = await protocol.judge(history, options);
    const operations = history.operations.filter(
      ({ f, key }) => /^(read|write|cas)$/.test(f) && typeof key === 'string' && key.startsWith(recordsPrefix),
    );
    const records = await casRegister.judge({ ...history, operations }, options);
    const unused = { name: 'linearizable', status: 'untested', reason: 'no record was read or written' } as const;
    return {
      ...records,
      guarantees: [
        ...(operations.some(({ outcome }) => outcome === 'ok') ? records.guarantees : [unused]),
        ...above.guarantees,
      ],
      violations: [...records.violations, ...above.violations],
      findings: [...records.findings, ...above.findings],
    };
  },
};
