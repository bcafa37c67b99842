import type { FaultMark } from './history.ts';
import { fieldsOf } from './values.ts';
import { bare } from './spelling.ts';

/** A fault from its start to its healing. */
export interface FaultWindow {
  name: string;
  description: string;
  start: FaultMark;
  /** Absent if the history ends under the fault. */
  stop?: FaultMark;
  /** Whether it had an effect. Other systems' histories do not say. */
  landed?: boolean;
}

/** Pairs the marks. Jepsen writes each mark twice, and may name the fault in `f`, as in `start-partition`. */
export function faultWindows(marks: readonly FaultMark[]): FaultWindow[] {
  const spans: FaultWindow[] = [];
  const open = new Map<string, FaultWindow>();
  for (const mark of marks) {
    const [, edge, kind = ''] = /^(start|stop)(?:-(.*))?$/.exec(mark.f) ?? [];
    const span = open.get(kind);
    const fields = fieldsOf(mark.value);
    if (edge === 'start') {
      const name = bare(fields.fault ?? (kind || 'fault'));
      const description = bare(fields.description ?? mark.value ?? `the ${name} began`);
      if (span?.name === name) span.description = description;
      else {
        const started = { name, description, start: mark };
        spans.push(started);
        open.set(kind, started);
      }
    } else if (edge === 'stop' && span) {
      span.stop = mark;
      if (typeof fields.landed === 'boolean') span.landed = fields.landed;
      open.delete(kind);
    }
  }
  return spans;
}
