import { lackedByAny } from '../../../clients/driver.ts';
import { type FaultFacts, whyMisaimed, whyUnusable } from '../../../nemesis/choose.ts';
import type { Workload } from '../../../workloads/workload.ts';
import type { Scenario } from './scenario.ts';
import type { ResolvedStore } from './store.ts';

function processFaultsOf({ elector, actors }: Workload): string[] {
  if (elector) return ['client-crash', 'clock-jump'];
  return actors ? ['client-crash', 'client-shutdown', 'clock-drift'] : [];
}

/** What decides which faults apply to a workload on a store. */
export function faultFactsOf(
  { faultFacts, drivers = [] }: ResolvedStore,
  workload: Workload,
  clients: number,
): FaultFacts {
  const { pause } = lackedByAny(drivers, workload);
  return {
    ...faultFacts,
    cannotApply: {
      ...faultFacts.cannotApply,
      ...(pause && { 'client-pause': pause, 'client-crash': pause, 'clock-jump': pause }),
    },
    clients,
    processFaults: processFaultsOf(workload),
    defaults: workload.defaultFaults,
    needs: workload.actors?.needs,
  };
}

/** The faults of a scenario. Throws, with its line, at one that cannot be injected as the file says. */
export function scenarioFaults(scenario: Scenario, facts: FaultFacts): string[] {
  for (const [position, scripted] of scenario.faults.entries()) {
    const unusable = whyUnusable(scripted.fault, facts);
    if (unusable) throw scenario.errorAt(['faults', position, 'fault'], unusable);
    const misaimed = whyMisaimed(scripted, facts);
    if (misaimed) throw scenario.errorAt(['faults', position, 'on'], misaimed);
  }
  return [...new Set(scenario.faults.map(({ fault }) => fault))];
}
