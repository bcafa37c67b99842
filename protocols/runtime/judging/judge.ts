import { Ledger } from '../../../checker/guarantees/ledger.ts';
import type { GuaranteeAdvice, Judge } from '../../../checker/judgement.ts';
import type { Format } from './format.ts';
import { type Log, logOf, type Vocabulary } from './log.ts';

interface ProtocolModel<Kinds extends Format, Guarantee extends string> extends Vocabulary<Kinds> {
  name: string;
  /** The guarantees, each with what a history lacks if it leaves that one untested. */
  untested: Record<Guarantee, string>;
  advice: Record<NoInfer<Guarantee>, GuaranteeAdvice>;
  checks: readonly ((log: Log<Kinds>, ledger: Ledger<Guarantee>) => void)[];
}

/** A judge that reads a protocol's events, and makes each of its checks. */
export function protocolJudge<Kinds extends Format, Guarantee extends string>(
  model: ProtocolModel<Kinds, Guarantee>,
): Judge {
  return {
    name: model.name,
    guarantees: Object.keys(model.untested),
    advice: model.advice,
    judge(history) {
      const ledger = new Ledger(model.untested);
      const log = logOf(model.name, model, history);
      if (log.entries.length > 0) for (const check of model.checks) check(log, ledger);
      // The events of the processes are `ok` even if the store never answered, and that must not be a pass.
      if (log.calls.length > 0 && !log.calls.some(({ outcome }) => outcome === 'ok')) {
        for (const name in model.untested) ledger.unproven(name, 'inconclusive', 'no call succeeded');
      }
      return ledger.result();
    },
  };
}
