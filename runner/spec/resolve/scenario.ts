import { z } from 'zod';
import { whyUnknown } from '../../../nemesis/choose.ts';
import { partsOf } from '../../../nemesis/faults.ts';
import type { ScriptedFault, Length } from '../../../nemesis/script.ts';
import { readYaml } from '../../../results/store/yaml-file.ts';
import { workloads } from '../../catalogue.ts';
import { limits } from '../defaults.ts';
import { anyOf } from '../../../nemesis/lists.ts';

/** A workload with a fixed schedule of faults, from a file. */
export interface Scenario {
  workload: string;
  clients?: number;
  duration?: Length;
  set: Record<string, string>;
  faults: ScriptedFault[];
  /** An error about one place in the file, with its line. */
  errorAt(this: void, path: readonly PropertyKey[], problem: string): Error;
}

const lengthHint = 'give a time such as 1.5ttl, 20s or 500ms';
const mostTtls = 240;

const length = z
  .string(lengthHint)
  .regex(/^\d+(\.\d+)? *(ttl|s|ms)$/i, lengthHint)
  .transform((text): Length => {
    const amount = Number.parseFloat(text);
    return /ttl$/i.test(text) ? { ttls: amount } : { ms: /ms$/i.test(text) ? amount : 1000 * amount };
  })
  .refine(
    (it) => ('ms' in it ? it.ms <= 1000 * limits.seconds : it.ttls <= mostTtls),
    `give at most ${limits.seconds}s or ${mostTtls}ttl`,
  );

const among = (items: readonly { name: string }[]) => {
  const names = items.map(({ name }) => name);
  return z.enum(names, { error: ({ input }) => `there is no ${JSON.stringify(input)}; choose ${anyOf(names)}` });
};

const trigger = z.strictObject({
  type: z.enum(['invoke', 'ok', 'fail', 'info']).default('ok'),
  f: z.string(),
  key: z.string().optional(),
  value: z.json().optional(),
});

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
  data: z.enum(['empty', 'earlier'], 'choose empty or earlier').optional(),
});

const scriptedFault = fields
  .refine(({ at, after, overlap }) => !at || (!after && !overlap), {
    path: ['at'],
    error: 'it counts from the start of the run, so leave out "after" and "overlap"',
  })
  .refine(({ fault, data }) => !data || partsOf(fault).includes('data-loss'), {
    path: ['data'],
    error: 'only data-loss takes it',
  });

const faults = z
  .array(scriptedFault)
  .max(1000)
  .refine((list) => !list[0]?.overlap, { path: [0, 'overlap'], error: 'there is no earlier fault to overlap' });

const schema = z.strictObject(
  {
    workload: among(workloads),
    clients: z.int().min(1).max(limits.clients).optional(),
    duration: length.optional(),
    set: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).default({}),
    faults,
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'it must be a map with "workload" and "faults"' : undefined) },
);

/** Reads a scenario file. What is wrong with it is thrown with its line. */
export async function readScenario(file: string): Promise<Scenario> {
  const { content, errorAt } = await readYaml(file, schema, { texts: ['set'] });
  return { ...content, errorAt };
}
