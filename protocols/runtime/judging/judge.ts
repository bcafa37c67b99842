import { Ledger } from '../../../checker/guarantees/ledger.ts';
import type { GuaranteeAdvice, Judge } from '../../../checker/judgement.ts';
import type { EventSchemas } from './fields.ts';
import { type ProtocolHistory, readProtocolHistory, type ProtocolVocabulary } from './history.ts';

/** Judges one or more guarantees, and writes the outcome into the ledger. */
export type ProtocolCheck<Schemas extends EventSchemas, Guarantee extends string> = (
  log: ProtocolHistory<Schemas>,
  ledger: Ledger<Guarantee>,
) => void;

interface ProtocolModel<Schemas extends EventSchemas, Guarantee extends string>
  extends ProtocolVocabulary<Schemas>, Pick<Judge, 'terms' | 'timesStore'> {
  name: string;
  /** The guarantees, each with the reason to give when a history does not test it. */
  untested: Record<Guarantee, string>;
  advice: Record<NoInfer<Guarantee>, GuaranteeAdvice>;
  checks: readonly ProtocolCheck<Schemas, Guarantee>[];
}

/** A judge that reads a protocol's events, and runs each of its checks. */
export function protocolJudge<Schemas extends EventSchemas, Guarantee extends string>(
  model: ProtocolModel<Schemas, Guarantee>,
): Judge {
  return {
    name: model.name,
    guarantees: Object.keys(model.untested),
    advice: model.advice,
    terms: model.terms,
    timesStore: model.timesStore,
    judge(history) {
      const ledger = new Ledger(model.untested, history.marks);
      const log = readProtocolHistory(model.name, model, history);
      if (log.events.length > 0) for (const check of model.checks) check(log, ledger);
      // A protocol logs its own events even if the store never answers. Such a run must not pass.
      if (log.calls.length > 0 && !log.calls.some(({ outcome }) => outcome === 'ok')) {
        for (const name in model.untested) ledger.unproven(name, 'inconclusive', 'no call succeeded');
      }
      return ledger.result();
    },
  };
}
