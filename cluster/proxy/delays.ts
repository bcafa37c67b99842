import type { Clock } from '../../nemesis/clock.ts';
import type { Heal } from '../../nemesis/cluster.ts';

interface DelayingFault<Message> {
  delayMsOf(message: Message): number;
  /** A function for each message that it holds now, oldest first, which lets that message go. */
  held: Set<() => void>;
  landed: boolean;
}

/** The faults that hold back messages on one link, real or simulated. A message waits for each of them in turn. */
export class MessageDelays<Message> {
  readonly #after: Clock['after'];
  readonly #faults = new Set<DelayingFault<Message>>();

  constructor(after: Clock['after']) {
    this.#after = after;
  }

  /** Begins a fault. A delay may be `Infinity`, since healing lets every message go. It has landed if it held one. */
  add(delayMsOf: (message: Message) => number): Heal {
    const fault: DelayingFault<Message> = { delayMsOf, held: new Set(), landed: false };
    this.#faults.add(fault);
    return async () => {
      this.#faults.delete(fault);
      for (const letGo of fault.held) letGo();
      return fault.landed;
    };
  }

  /** Calls `deliver` as soon as no fault holds the message, which is at once if none is in force. */
  pass(message: Message, deliver: () => void, passed: readonly DelayingFault<Message>[] = []): void {
    for (const fault of this.#faults) {
      const delayMs = passed.includes(fault) ? 0 : fault.delayMsOf(message);
      if (delayMs === 0) continue;
      const letGo = (): void => {
        cancel?.();
        fault.held.delete(letGo);
        this.pass(message, deliver, [...passed, fault]);
      };
      const cancel = delayMs === Infinity ? undefined : this.#after(delayMs, letGo);
      fault.held.add(letGo);
      fault.landed = true;
      return;
    }
    deliver();
  }
}
