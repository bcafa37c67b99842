import { z } from 'zod';
import type { Store } from '../../adapters/contract.ts';
import type { Judge } from '../../checker/judgement.ts';
import { methodsOf } from '../../workloads/operations.ts';
import type { Workload, WorkloadClients, WorkloadFaults } from '../../workloads/workload.ts';
import type { Actor } from './actor.ts';
import { Participants } from './participants.ts';

/** Virtual time costs nothing, so the simulation uses EventMesh's real timers (a heartbeat every 5 s) and runs longer. */
const simulated = { ttlMs: 15_000, lengthTtls: 30 };
const realLengthTtls = 15;

/** Every other timer of a protocol is a fraction of this one. */
export const timers = z.object({
  ttl: z.coerce
    .number()
    .int()
    .min(100)
    .max(120_000)
    .optional()
    .describe(`the TTL in ms, which scales every timer: ${simulated.ttlMs} on memory, else the backend's shortest`),
});

/** An owner trusts its lease for this many TTLs. The rest allows for two clocks that drift apart. */
export const trustedTtls = 0.8;

type WorkloadFields = 'options' | 'plan' | 'simpler' | 'remarks';

interface ProtocolDefinition<Options, Plan, Bug extends string> extends Pick<Workload<Options, Plan>, WorkloadFields> {
  judge: Judge;
  bugs: readonly Bug[];
  /** The methods of the store that it cannot do without. */
  methods: readonly (keyof Store)[];
  /** The settings of the `memory` backend that a bug needs in order to show. */
  storeFlaws?: Partial<Record<Bug, Record<string, string>>>;
  clients: Pick<WorkloadClients, 'count' | 'takeLeases'>;
  faults?: WorkloadFaults;
  run(participants: Participants, plan: Plan, bug: Bug | undefined, options: Options): Promise<void>;
}

/** The workload that runs a protocol. It has the name of its judge. */
export function protocol<Options extends z.infer<typeof timers>, Plan, const Bug extends string>(
  definition: ProtocolDefinition<Options, Plan, Bug>,
): Workload<Options, Plan> {
  const { judge, methods, bugs, storeFlaws, clients, faults = {} } = definition;
  const { takeLeases } = clients;
  return {
    ...definition,
    name: judge.name,
    bugs: Object.fromEntries(bugs.map((bug) => [bug, storeFlaws?.[bug] ?? {}])),
    clients: { ...clients, can: ['crash', 'shut-down', 'drift'] },
    faults,
    remarks: (options) => [
      "Fencepost's model of this protocol ran, not the project's code or yours.",
      ...(takeLeases ? [] : ["It uses none of the adapter's lease logic."]),
      ...(definition.remarks?.(options) ?? []),
    ],
    unsupported: (store) => (methods.every((method) => store[method]) ? [] : [...judge.guarantees]),
    pace({ ttl }, { timing, time }) {
      if (time === 'real' && takeLeases && ttl !== undefined && ttl < timing.ttlMs) {
        throw new Error(`invalid --set ttl=${ttl}: this store keeps no lease shorter than ${timing.ttlMs} ms`);
      }
      const ttlMs = ttl ?? (time === 'real' ? timing : simulated).ttlMs;
      return {
        timing: { ...timing, ttlMs },
        durationSeconds: ((time === 'real' ? realLengthTtls : simulated.lengthTtls) * ttlMs) / 1000,
      };
    },
    run(plan, context, options) {
      const bug = bugs.find((name) => name === context.bug);
      return definition.run(new Participants(context), plan, bug, options);
    },
  };
}

/** Reads every key under a prefix, and strips the prefix from the keys. Returns `undefined` if the call failed. */
export async function scan(actor: Actor, prefix: string): Promise<Map<string, string> | undefined> {
  const { type, value } = await actor.call({ f: 'scan', key: prefix, value: null }, async () => {
    const found = [...(await methodsOf(actor).getWithPrefix(prefix))];
    return { type: 'ok', value: Object.fromEntries(found.map(([key, text]) => [key.slice(prefix.length), text])) };
  });
  return type === 'ok' ? new Map(Object.entries(value as Record<string, string>)) : undefined;
}
