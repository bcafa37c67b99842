import type { Operation } from '../../history/history.ts';
import { told } from '../explain/long-values.ts';
import { cycleEdges } from '../explain/cycle.ts';
import { named, sentence, type Account, type Wording } from '../explain/story.ts';
import type { BadRemoval, Item, Obstacle } from './items.ts';

/** The words for a queue or a stack. */
export interface CollectionWords {
  /** `the queue`. */
  thing: string;
  add: string;
  added: string;
  remove: string;
  removed: string;
}

const itemsShown = 4;

/** Says in words why a queue or a stack has no order. The last operation of each account is the impossible one. */
export class CollectionAccounts {
  constructor(
    private readonly operations: readonly Operation[],
    private readonly subject: string,
    private readonly words: CollectionWords,
    private readonly wording: Wording,
    private readonly isStack: boolean,
  ) {}

  ofBadRemoval({ anomaly, remove, others }: BadRemoval): Account {
    const { subject, words } = this;
    const value = told(this.operations[remove].output);
    const [which, why] = {
      'unwritten-value': () => [
        `which nobody ${words.added}`,
        `no ${words.add} has that value. If ${subject} did not start empty, list its values with --initial`,
      ],
      'failed-write-read': () => [`whose ${words.add} had failed`, `${this.name(others[0])} was reported as failed`],
      'future-read': () => [`before anybody ${words.added} it`, `${this.name(others[0])} began only after that answer`],
      'duplicate-delivery': () => [
        'for the second time',
        `so did ${this.name(others[1])}, and the value was ${words.added} only once`,
      ],
    }[anomaly]();
    return {
      anomaly,
      headline: `${subject} gave out ${value}, ${which}`,
      explanation: `${this.answer(remove)} But ${why}.`,
      operations: [...others, remove].map((op) => this.operations[op]),
    };
  }

  ofObstacle(obstacle: Obstacle): Account {
    if (obstacle.kind === 'not-empty') return this.notEmpty(obstacle.empty, obstacle.items);
    if (obstacle.kind === 'buried') return this.buried(obstacle.taken, obstacle.items);
    return this.passedOver(obstacle.taken, obstacle.passedOver);
  }

  private name(op: number): string {
    return named(this.wording, this.operations[op]);
  }

  private valueOf({ add }: Item): string {
    return told(this.operations[add].input);
  }

  private answer(remove: number): string {
    const { output } = this.operations[remove];
    return sentence(`${this.name(remove)} ${output === null ? 'found nothing' : `returned ${told(output)}`}`);
  }

  private operationsOf(items: readonly Item[]): Operation[] {
    return items.flatMap(({ add, remove }) => (remove < 0 ? [add] : [add, remove])).map((op) => this.operations[op]);
  }

  /** Why an item had not left by the time of the impossible answer. */
  private stayed(item: Item): string {
    const { remove } = this.words;
    if (item.removeEnd < Infinity) return `${this.name(item.remove)}, which returned it, began only after that answer`;
    const unanswered = this.operations.some(({ f, outcome }) => f === remove && outcome === 'info');
    return `no ${remove} ever returned it${unanswered ? ', and those without an answer were too few or too late to have taken it' : ''}`;
  }

  private notEmpty(empty: number, items: readonly Item[]): Account {
    const { subject, words } = this;
    const listed = items.slice(0, itemsShown).map((item) => this.valueOf(item));
    const why =
      items.length === 1
        ? `${this.name(items[0].add)} had ended before it began, and ${this.stayed(items[0])}`
        : `at every moment of that call, one of ${listed.join(', ')}${items.length > itemsShown ? ' and others' : ''} ` +
          `had been ${words.added} and not yet ${words.removed}`;
    return {
      anomaly: items.some(({ removeEnd }) => removeEnd === Infinity) ? 'lost-value' : 'false-empty',
      headline: `${subject} was found empty while it held ${listed.join(' or ')}`,
      explanation: `${this.answer(empty)} But ${why}.`,
      operations: [...this.operationsOf(items.slice(0, itemsShown)), this.operations[empty]],
    };
  }

  private passedOver(taken: Item, passedOver: Item): Account {
    const { subject, words, operations } = this;
    const [value, other] = [this.valueOf(taken), this.valueOf(passedOver)];
    const [first, second] = this.isStack ? [taken, passedOver] : [passedOver, taken];
    const rule = `${other} was ${this.isStack ? 'on top of' : 'ahead of'} ${value}`;
    const account: Account = {
      anomaly: passedOver.removeEnd === Infinity ? 'lost-value' : 'out-of-order',
      headline: `${subject} gave out ${value} while ${other} was ${this.isStack ? 'on top of' : 'ahead of'} it`,
      explanation:
        `${this.answer(taken.remove)} But ${rule}: ${this.name(first.add)} ended before ${this.name(second.add)} began` +
        `${this.isStack ? `, and that ended before the ${words.remove} began` : ''}. ` +
        `And ${other} was still there: ${this.stayed(passedOver)}.`,
      operations: this.operationsOf([passedOver, taken]),
    };
    if (passedOver.removeEnd === Infinity) return account;
    const [early, late] = [operations[taken.remove], operations[passedOver.remove]];
    const cycle = cycleEdges([
      { from: late, to: early, reason: rule, premises: [] },
      { from: early, to: late, reason: 'the first ended before the second began', premises: [] },
    ]);
    return { ...account, cycle };
  }

  private buried(taken: Item, items: readonly Item[]): Account {
    const listed = items.slice(-itemsShown);
    return {
      anomaly: items.some(({ removeEnd }) => removeEnd === Infinity) ? 'lost-value' : 'out-of-order',
      headline: `${this.subject} gave out ${this.valueOf(taken)} while another value was on top of it`,
      explanation:
        `${this.answer(taken.remove)} But from its push until after that answer the stack never got back down to it: ` +
        `the stays of ${listed.map((item) => this.valueOf(item)).join(', ')}${items.length > itemsShown ? ' and others' : ''} ` +
        'overlap with its own and with each other, and none of them can have lain at the bottom throughout.',
      operations: this.operationsOf([...listed, taken]),
    };
  }
}
