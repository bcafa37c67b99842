import type { Value } from '../../../history/history.ts';
import type { Register } from '../../register/columns.ts';
import { intentOf } from '../../register/effects.ts';
import { told } from '../long-values.ts';
import type { Wording } from '../story.ts';

export function valueText(value: Value): string {
  return value === null ? '(absent)' : told(value);
}

export function registerWording(register: Register): Wording {
  const swap = (needs: Value, writes: Value) => `from ${valueText(needs)} to ${valueText(writes)}`;
  return {
    noun(operation) {
      const { needs, writes } = intentOf(register, operation);
      if (writes === undefined) return 'the read';
      if (needs !== undefined) return `the compare-and-set ${swap(needs, writes)}`;
      return writes === null ? 'the delete' : `the write of ${told(writes)}`;
    },

    did(operation) {
      const { needs, writes } = intentOf(register, operation);
      if (writes === undefined) return needs === undefined ? 'tried to read' : `read ${valueText(needs)}`;
      const [done, tried] =
        needs !== undefined
          ? [`changed it ${swap(needs, writes)}`, `change it ${swap(needs, writes)}`]
          : writes === null
            ? ['deleted it', 'delete it']
            : [`wrote ${told(writes)}`, `write ${told(writes)}`];
      if (operation.outcome === 'ok') return done;
      if (operation.outcome === 'info') return `tried to ${tried}`;
      const mismatch = register.access(operation) !== undefined;
      return `tried to ${tried}, and ${mismatch ? 'was told that it held something else' : 'failed'}`;
    },
  };
}
