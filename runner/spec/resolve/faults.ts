import { lackedByAny } from '../../../clients/driver.ts';
import { type FaultFacts, whyMisaimed, whyUnusable } from '../../../nemesis/choose.ts';
import { isClient, singly } from '../../../nemesis/schedule.ts';
import type { Workload } from '../../../workloads/workload.ts';
import type { Scenario } from './scenario.ts';
import type { ResolvedStore } from './store.ts';

const ofProcesses = {
  crash: "this workload's clients are not processes of their own, as those of a protocol or an election are",
  'shut-down': "only a protocol's processes can be shut down",
  drift: "only a protocol's processes have clocks that drift",
  'move-clock': 'only the clients of an election have a wall clock to move',
} satisfies FaultFacts['lacks'];

/** What decides which faults apply to a workload on a store. `byDefault`: the user has asked for none in particular. */
export function faultFactsOf(
  { faultFacts, drivers = [] }: ResolvedStore,
  workload: Workload,
  clients: number,
  byDefault = false,
): FaultFacts {
  const { can = [], ...use } = workload.clients ?? {};
  const { needs } = workload.faults || {};
  const ofDrivers = lackedByAny(drivers, use);
  const lacks = {
    'move-clock': byDefault ? ofDrivers['move-clock-by-default'] : undefined,
    ...ofDrivers,
    ...Object.fromEntries(Object.entries(ofProcesses).filter(([ability]) => !can.some((it) => it === ability))),
    'server-clocks': faultFacts.cannotApply?.['server-clocks'],
    ...faultFacts.lacks,
  };
  return { ...faultFacts, clients, lacks, needs };
}

/** The faults of a scenario. Throws, with its line, at one that cannot be injected as the file says. */
export function scenarioFaults(scenario: Scenario, facts: FaultFacts): string[] {
  for (const [position, planned] of scenario.faults.entries()) {
    const unusable = whyUnusable(planned.fault, facts);
    if (unusable) throw scenario.errorAt(['faults', position, 'fault'], unusable);
    const misaimed = whyMisaimed(planned, facts);
    if (misaimed) throw scenario.errorAt(['faults', position, 'on'], misaimed);
  }
  return [...new Set(scenario.faults.map(({ fault }) => fault))];
}

/** The faults of a scenario that it does not keep to clients. */
export const faultsOfNodes = ({ faults }: Scenario): string[] =>
  faults.flatMap(singly).flatMap(({ fault, on }) => (on?.every(isClient) ? [] : [fault]));
