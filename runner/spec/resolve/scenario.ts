import { z } from 'zod';
import { whyUnknown } from '../../../nemesis/choose.ts';
import { allFaults, partsOf } from '../../../nemesis/faults.ts';
import { anyOf } from '../../../nemesis/lists.ts';
import type { Length } from '../../../nemesis/schedule.ts';
import { isAtPlace } from '../../../nemesis/trigger.ts';
import { phases } from '../../../workloads/election/script.ts';
import { readYaml } from '../../../results/store/yaml-file.ts';
import { workloads } from '../../catalogue.ts';
import type { Plan } from '../../run/plan.ts';
import { limits } from '../defaults.ts';

/** A plan from a file, which may leave all but the workload and the faults to the run. */
export interface Scenario
  extends Pick<Plan, 'workload' | 'faults'>, Partial<Pick<Plan, 'clients' | 'duration' | 'steps'>> {
  set: Record<string, string>;
  /** An error about one place in the file, with its line. */
  errorAt(this: void, path: readonly PropertyKey[], problem: string): Error;
}

/** Whether a scenario describes no episode. */
export const isPlain = ({ faults, steps }: Pick<Scenario, 'faults' | 'steps'>): boolean =>
  !steps && !faults[0]?.when?.phase;

const lengthHint = 'give a time such as 1.5ttl, 20s or 500ms';
const mostTtls = 240;

const length = z
  .string(lengthHint)
  .regex(/^\d+(\.\d+)? *(ttl|lease|s|ms)$/i, lengthHint)
  .transform((text) => text.replaceAll(' ', '').toLowerCase() as Length)
  .refine((text) => {
    const most = text.endsWith('ms') ? 1000 * limits.seconds : text.endsWith('s') ? limits.seconds : mostTtls;
    return Number.parseFloat(text) <= most;
  }, `give at most ${limits.seconds}s or ${mostTtls}ttl`);

const among = (items: readonly { name: string }[]) => {
  const names = items.map(({ name }) => name);
  return z.enum(names, { error: ({ input }) => `there is no ${JSON.stringify(input)}; choose ${anyOf(names)}` });
};

const trigger = z
  .strictObject({
    type: z.enum(['invoke', 'ok', 'fail', 'info']).optional(),
    f: z.string().optional(),
    key: z.string().optional(),
    value: z.json().optional(),
    phase: z.enum(phases, `choose ${anyOf(phases)}`).optional(),
    message: z.int('give a whole number').min(1, 'messages count from 1').optional(),
    age: length.optional(),
  })
  .refine(
    (when) => (when.f ?? when.value) !== undefined || isAtPlace(when),
    'give the "f" of an event, its "value", or a "phase"',
  )
  .refine(
    (when) => !isAtPlace(when) || (when.type ?? when.f ?? when.key ?? when.value) === undefined,
    'give either an event, or a "phase" and a "message"',
  )
  .transform((when) => (isAtPlace(when) ? when : { type: 'ok', ...when }));

const parameters = Object.fromEntries(allFaults.flatMap((fault) => Object.entries(fault.parameters?.shape ?? {})));

const faultName = z
  .string('give the name of a fault, such as partition or kill+client-cut')
  .refine((name) => !whyUnknown(name), { error: ({ input }) => whyUnknown(input as string) })
  .transform((name) => partsOf(name).join('+'));

const fields = z.strictObject({
  fault: faultName,
  after: length.optional(),
  overlap: z.boolean('give true or false').optional(),
  at: length.optional(),
  when: trigger.optional(),
  within: length.optional(),
  on: z
    .union([z.string().transform((name) => [name]), z.array(z.string()).min(1)], 'give a name or a list of names')
    .optional(),
  hold: length,
  until: z.literal('takeover', 'it can only be takeover').optional(),
  optional: z.boolean('give true or false').optional(),
});

const plannedFault = fields
  .extend(parameters as object)
  .refine(({ at, after, overlap }) => !at || (!after && !overlap), {
    path: ['at'],
    error: 'it counts from the start of the run, so leave out "after" and "overlap"',
  })
  .superRefine((planned, context) => {
    for (const field of Object.keys(planned).filter((key) => key in parameters)) {
      const takers = allFaults.filter((fault) => fault.parameters?.shape[field]).map(({ name }) => name);
      if (partsOf(planned.fault).some((part) => takers.includes(part))) continue;
      context.addIssue({ code: 'custom', path: [field], message: `only ${anyOf(takers)} takes it` });
    }
  });

const faults = z
  .array(plannedFault)
  .max(1000)
  .refine((list) => !list[0]?.overlap, { path: [0, 'overlap'], error: 'there is no earlier fault to overlap' });

const schema = z
  .strictObject(
    {
      workload: among(workloads),
      clients: z.int().min(1).max(limits.clients).optional(),
      duration: length.optional(),
      set: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).default({}),
      faults,
      steps: z.json().optional(),
      // A run's `plan.json` is a scenario too, and this is how it came about.
      shrunkFrom: z.unknown().optional(),
    },
    { error: ({ code }) => (code === 'invalid_type' ? 'it must be a map with "workload" and "faults"' : undefined) },
  )
  .superRefine(({ workload, faults: planned, steps }, context) => {
    const refuse = (at: number, field: string, message: string) =>
      at >= 0 && context.addIssue({ code: 'custom', path: ['faults', at, field], message });
    if (!workloads.find(({ name }) => name === workload)?.episodes) {
      refuse(
        planned.findIndex(({ when }) => isAtPlace(when)),
        'when',
        `the clients of ${workload} have no phases`,
      );
    }
    if (isPlain({ faults: planned, steps })) {
      refuse(
        planned.findIndex(({ until }) => until),
        'until',
        'it needs an episode, so give the first fault a "phase"',
      );
    }
  });

/** Reads a scenario file. What is wrong with it is thrown with its line. */
export async function readScenario(file: string): Promise<Scenario> {
  const { content, errorAt } = await readYaml(file, schema, { texts: ['set'] });
  return { ...content, errorAt };
}
