import { z } from 'zod';
import { faults } from '../../nemesis/faults.ts';
import type { ScriptedFault, Length } from '../../nemesis/script.ts';
import { readYaml } from '../../results/store/yaml-file.ts';
import { workloads } from '../catalogue.ts';
import { limits } from './defaults.ts';
import { anyOf, type RunRequest } from './request.ts';

/** A fixed schedule of faults, from a file. */
export interface Script {
  cues: ScriptedFault[];
  duration?: Length;
  /** An error about one of the cues, with its line. */
  objection(position: number, field: string, problem: string): Error;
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

const cue = z.strictObject({
  fault: among(faults),
  after: length.optional(),
  when: trigger.optional(),
  within: length.optional(),
  on: z
    .union([z.string().transform((name) => [name]), z.array(z.string()).min(1)], 'give a name or a list of names')
    .optional(),
  hold: length,
});

const schema = z.strictObject(
  {
    workload: among(workloads),
    clients: z.int().min(1).max(limits.clients).optional(),
    duration: length.optional(),
    set: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String)).default({}),
    faults: z.array(cue).max(1000),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'it must be a map with "workload" and "faults"' : undefined) },
);

export const workloadOfScenario = async (file: string): Promise<string> =>
  (await readYaml(file, schema)).content.workload;

/** The request with what its scenario says. A flag wins over the file. */
export async function withScenario(request: RunRequest): Promise<RunRequest> {
  const { scenario: file, plan } = request;
  // A replay has the scenario in its plan, and must work when the file is gone.
  if (file === undefined || plan) return request;
  if (request.nemesis !== undefined) throw new Error('a scenario names its own faults; leave out --nemesis');
  const { content, objection } = await readYaml(file, schema);
  const { workload, clients, duration, set, faults: cues } = content;
  if (request.workload !== undefined && request.workload !== workload) {
    throw objection(['workload'], `the scenario is for ${workload}, not for --workload ${request.workload}`);
  }
  return {
    ...request,
    workload,
    clients: request.clients ?? clients,
    settings: { ...set, ...request.settings },
    script: {
      cues,
      duration,
      objection: (position, field, problem) => objection(['faults', position, field], problem),
    },
  };
}
