import type { Operation, Value } from '../../../history/history.ts';
import type { RegisterEffect, Register } from '../../register/columns.ts';
import { weakened } from '../../search/attempt.ts';
import { shown } from '../../../history/values.ts';
import type { Wording } from '../story.ts';

const idle: RegisterEffect = { needs: undefined, refuses: undefined, writes: undefined };

/** What the operation did, or would have done had it not failed. */
export function intentOf(register: Register, operation: Operation): RegisterEffect {
  return register.access(operation.outcome === 'fail' ? weakened(operation) : operation) ?? idle;
}

export function valueText(value: Value): string {
  return value === null ? '(absent)' : shown(value);
}

export function registerWording(register: Register): Wording {
  const swap = (needs: Value, writes: Value) => `from ${valueText(needs)} to ${valueText(writes)}`;
  return {
    noun(operation) {
      const { needs, writes } = intentOf(register, operation);
      if (writes === undefined) return 'the read';
      if (needs !== undefined) return `the compare-and-set ${swap(needs, writes)}`;
      return writes === null ? 'the delete' : `the write of ${shown(writes)}`;
    },

    did(operation) {
      const { needs, writes } = intentOf(register, operation);
      if (writes === undefined) return needs === undefined ? 'tried to read' : `read ${valueText(needs)}`;
      const [done, tried] =
        needs !== undefined
          ? [`changed it ${swap(needs, writes)}`, `change it ${swap(needs, writes)}`]
          : writes === null
            ? ['deleted it', 'delete it']
            : [`wrote ${shown(writes)}`, `write ${shown(writes)}`];
      if (operation.outcome === 'ok') return done;
      if (operation.outcome === 'info') return `tried to ${tried}`;
      const mismatch = register.access(operation) !== undefined;
      return `tried to ${tried}, and ${mismatch ? 'was told that it held something else' : 'failed'}`;
    },
  };
}
