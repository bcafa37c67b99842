// A plan of format 1 held dice, which each fault turned into its targets and its shape as the run went.
import { z } from 'zod';
import type { RunSetup } from '../run-record.ts';
import { migrateSpec } from './spec.ts';

const oldFault = z.object({
  fault: z.string(),
  from: z.enum(['previous-start', 'run-start']).optional(),
  restMs: z.number(),
  holdMs: z.number(),
  trigger: z.object({ when: z.json(), withinMs: z.number(), optional: z.boolean().optional() }).optional(),
  leases: z.partialRecord(z.enum(['rest', 'hold', 'within']), z.number()).default({}),
  round: z.int(),
  offset: z.int(),
  pick: z.int(),
  targets: z.array(z.string()).optional(),
  promptReplies: z.int().optional(),
  data: z.string().optional(),
});
type OldFault = z.infer<typeof oldFault>;

const oldPlan = z.object({ workload: z.unknown(), turns: z.array(oldFault), shrunkFrom: z.unknown().optional() });

type OldSetup = Omit<RunSetup, 'format'>;

/** The faults that could not overlap on one target. */
const exclusive = [
  ['pause', 'kill', 'data-loss'],
  ['client-pause', 'client-crash', 'client-shutdown'],
  ['clock-drift', 'clock-jump'],
];

/** `followsTrigger`: it struck the client that fired a trigger. */
function decisionsOf(
  old: OldFault,
  run: OldSetup,
  followsTrigger: boolean,
): { on?: string[]; [parameter: string]: unknown } {
  const { fault, round, offset, pick, data = ['empty', 'earlier', 'earlier', 'empty'][round % 4] } = old;
  const nodes = Array.from({ length: run.nodes }, (_, at) => `n${((pick + at) % run.nodes) + 1}`);
  const half = Array.from({ length: Math.ceil(run.clients / 2) }, (_, at) => `c${(pick + at) % run.clients}`);
  const node = round % 2 === 0 ? 'leader' : nodes[0];
  const on = followsTrigger ? undefined : half;
  const isEven = (offset + round) % 2 === 0;
  switch (fault) {
    case 'partition': {
      if (old.targets || round % 2 === 0) return { on: ['leader'] };
      const minority = { on: nodes.slice(0, Math.max(1, Math.floor((run.nodes - 1) / 2))) };
      const shapes = [minority, { on: ['leader'], bridge: nodes[0] }, { on: ['leader'], 'one-way': true }];
      return shapes[(offset + Math.floor(round / 2)) % 3];
    }
    case 'pause':
    case 'kill':
      return { on: [node] };
    case 'outage':
      return {};
    case 'data-loss':
      return { on: [node], data };
    case 'clock-jump':
      return {
        on: on && [node, ...on],
        'server-clock': isEven ? 'ahead' : 'back',
        'client-clock': isEven ? 'back' : 'ahead',
      };
    case 'clock-drift':
      return { on, drift: isEven ? 'fast' : 'slow' };
    case 'latency':
      return { on, seed: pick };
    default:
      return { on, 'prompt-replies': old.promptReplies };
  }
}

const oldHolds = z.array(z.array(z.looseObject({ ending: z.string() })));

/** The steps of `ownership` stood alone or under `holds`, and called an owner's sleep a stall. */
const migrateHolds = (steps: unknown): unknown =>
  oldHolds
    .parse((steps as { holds?: unknown }).holds ?? steps)
    .map((holds) => holds.map((hold) => ({ ...hold, ending: hold.ending.replace('stall-', 'sleep-') })));

/** `plan.json` has no format of its own. It has that of `run`, the `run.json` beside it. */
export function migratePlan(saved: unknown, run: OldSetup): unknown {
  const [{ timing }] = (migrateSpec(run) as { workloads: { timing: { ttlMs: number; takeoverMs?: number } }[] })
    .workloads;
  const { ttlMs, takeoverMs = 0 } = timing;
  const { workload: steps, turns, shrunkFrom } = oldPlan.parse(saved);
  // A length was the longer of its two forms, but until the first grant only the milliseconds counted.
  const lengthOf = (ms: number, leases?: number) =>
    leases === undefined ? `${ms}ms` : `${(leases * ttlMs) / Math.max(ttlMs, takeoverMs)}lease`;
  let group: OldFault[] = [];
  const faults = turns.map((old, position) => {
    const { fault, from, restMs, holdMs, trigger, leases, round, targets } = old;
    const overlapped = from === 'previous-start' ? group : [];
    group = [...overlapped, old];
    const { on, ...parameters } = decisionsOf(
      old,
      run,
      group.some((one) => one.trigger),
    );
    const rivals = overlapped.filter((one) =>
      exclusive.some((names) => names.includes(fault) && names.includes(one.fault)),
    );
    // It took a target that was still free. That is known here only if it and its rivals drew different nodes.
    const isFree = rivals.every((one) => on?.[0].startsWith('n') && (one.pick - old.pick) % run.nodes !== 0);
    const isFirst = position === 0 || from === 'run-start';
    return {
      fault,
      on: targets ?? (isFree ? on : undefined),
      ...parameters,
      [from === 'run-start' ? 'at' : 'after']: lengthOf(restMs, isFirst ? undefined : leases.rest),
      ...(from === 'previous-start' && position > 0 && { overlap: true }),
      ...(trigger && { when: trigger.when, within: lengthOf(trigger.withinMs, leases.within) }),
      ...((trigger ? trigger.optional : round > 0) && { optional: true }),
      hold: lengthOf(holdMs, leases.hold),
    };
  });
  return {
    workload: run.workload,
    clients: run.clients,
    duration: `${run.durationSeconds}s`,
    faults,
    // The clients of an election no longer follow steps.
    steps: run.workload === 'ownership' ? migrateHolds(steps) : run.workload === 'election' ? null : steps,
    shrunkFrom,
  };
}
