import { BadHistory } from './history.ts';
import { absentCode, cell, cellsPerRow, nullCode, outcomes, type OperationTable } from './table.ts';
import { shown } from './values.ts';

const eventFields = new Set(['time', 'process', 'client', 'type', 'f', 'key', 'value', 'error', 'index', 'node']);
const likeKey = /^:?(k|key(_?(id|name))?|reg|register|obj|object|lock|resource)$/i;
const likeValue = /^:?(v|vals?|values?|res|result|ret|return(ed)?|response|(in|out)(put)?|args?|data|payload)$/i;
/** Operations that mean nothing without a value. */
const access = /^(read|write|get|put)$/i;

/** The fields of a history's events that mean nothing here. One of them may be the key or the value, under another name. */
export class IgnoredFields {
  /** Each name with the first line that has it. */
  readonly #lines = new Map<string, number>();

  note(event: object, line: number): void {
    for (const name in event) if (!eventFields.has(name) && !this.#lines.has(name)) this.#lines.set(name, line);
  }

  /** Throws if the keys or the values of some operation are missing throughout, and such a field may hold them. */
  refuseMisnamed(table: OperationTable): void {
    const names = [...this.#lines.keys()];
    if (names.length === 0) return;
    if (!table.hasSeveralKeys && table.keys[0] === absentCode) {
      this.#refuse(
        'no event has a "key"',
        names.filter((name) => likeKey.test(name)),
      );
    }
    for (const [f, most] of valuesByOperation(table)) {
      const anyName = most === 'absent' && access.test(f);
      if (most !== 'given')
        this.#refuse(
          `no ${shown(f)} has a "value"`,
          names.filter((name) => anyName || likeValue.test(name)),
        );
    }
  }

  #refuse(problem: string, names: readonly string[]): void {
    if (names.length === 0) return;
    const fields = names.slice(0, 5).map((name) => shown(name));
    throw new BadHistory(
      `${problem}, but events have ${fields.join(' and ')}; rename the field if it holds that, and otherwise remove it`,
      this.#lines.get(names[0]),
    );
  }
}

/** For each `f` that succeeded, the most that any of its calls and returns has in `value`. */
function valuesByOperation(table: OperationTable): Map<string, 'absent' | 'null' | 'given'> {
  const found = new Map<string, 'absent' | 'null' | 'given'>();
  const { cells, count } = table;
  for (let at = 0; at < count * cellsPerRow; at += cellsPerRow) {
    const f = table.decode(cells[at + cell.f]) as string;
    if (outcomes[cells[at + cell.outcome]] !== 'ok' || found.get(f) === 'given') continue;
    const codes = [cell.input, cell.inputSecond, cell.output, cell.outputSecond].map((nth) => cells[at + nth]);
    if (codes.some((code) => code !== absentCode && code !== nullCode)) found.set(f, 'given');
    else found.set(f, codes[2] === nullCode ? 'null' : (found.get(f) ?? 'absent'));
  }
  return found;
}
