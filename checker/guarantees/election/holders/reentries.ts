// Reads the inner campaigns and resigns of a holder that re-enters, so that its whole hold is one term.
import type { Operation } from '../../../history/history.ts';
import { type Campaign, type ElectorCall, modeIn } from '../terms/campaigns.ts';
import { bad } from '../terms/fields.ts';

/** One campaign, and the re-entries of its holder for which it has not resigned yet. */
export class OpenCampaigns {
  readonly #open: Campaign[];

  constructor(readonly outer: Campaign) {
    this.#open = [outer];
  }

  reenter(inner: Campaign, operation: Operation): void {
    const { outer } = this;
    if (outer.outcome !== 'ok' || outer.return > inner.call || outer.resign) {
      throw bad(operation, `is a re-entry, but ${outer.client} does not hold that key`);
    }
    if (inner.mode === 'write' && this.#onlyReads()) {
      throw bad(operation, 'is a re-entry of a reader as a writer, which Fencepost does not judge');
    }
    outer.reentries.push(inner);
    this.#open.push(inner);
  }

  cancel(call: ElectorCall): void {
    (this.#open.at(-1) ?? this.outer).cancel ??= call;
  }

  /** The last resign ends the term. So does one after a re-entry that did not win, since nobody knows what it frees. */
  resign(call: ElectorCall, operation: Operation): void {
    const { outer } = this;
    if (outer.resign) return;
    if (this.#open.length === 1 || this.#open.some(({ outcome }) => outcome !== 'ok')) {
      outer.resign = call;
      return;
    }
    const mode = modeIn(operation);
    // Where none has that mode, the index -1 takes the latest.
    this.#open.splice(
      this.#open.findLastIndex((one) => one.mode === mode),
      1,
    );
    outer.innerResigns.push(call);
    if (outer.mode === 'write' && this.#onlyReads()) outer.downgradedAt ??= call.calledAt;
  }

  #onlyReads(): boolean {
    return this.#open.every(({ mode }) => mode === 'read');
  }
}
