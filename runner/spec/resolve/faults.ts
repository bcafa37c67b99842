import { nodeNames } from '../../../cluster/testbed.ts';
import { type Fault, strikesServers } from '../../../nemesis/fault.ts';
import { faults } from '../../../nemesis/faults.ts';
import type { Workload } from '../../../workloads/workload.ts';
import { anyOf, named } from './names.ts';
import type { Scenario } from './scenario.ts';
import type { ResolvedStore } from './store.ts';

function objectionTo(fault: Fault, store: ResolvedStore, workload: Workload): string | undefined {
  const why =
    fault.strikes === 'actors' && !workload.actors
      ? 'only a protocol has processes for it to strike'
      : store.whyUnsupported(fault);
  return why && `the fault ${fault.name} does not apply: ${why}`;
}

/** Why a fault cannot strike these targets, if it cannot. */
function whyNotThese(fault: Fault, targets: readonly string[], nodes: number, clients: number): string | undefined {
  const choices = strikesServers(fault) ? nodeNames(nodes) : Array.from({ length: clients }, (_, id) => `c${id}`);
  const unknown = targets.find((target) => !choices.includes(target));
  if (unknown !== undefined) return `${fault.name} cannot strike "${unknown}"; choose ${anyOf(choices)}`;
  const most = { network: nodes - 1, servers: 1 }[fault.strikes as string] ?? clients;
  return new Set(targets).size > most ? `${fault.name} can strike only ${most} at a time here` : undefined;
}

/** The faults of a scenario. Throws, with its line, at one that cannot strike as the file says. */
export function scenarioFaults(scenario: Scenario, store: ResolvedStore, workload: Workload, clients: number): Fault[] {
  const used = scenario.faults.map(({ fault: name, on = [] }, position) => {
    const fault = named('fault', faults, name);
    const objection = objectionTo(fault, store, workload);
    if (objection) throw scenario.objection(['faults', position, 'fault'], objection);
    const problem = whyNotThese(fault, on, store.spec.nodes, clients);
    if (problem) throw scenario.objection(['faults', position, 'on'], problem);
    return fault;
  });
  return [...new Set(used)];
}

/** The faults that `--nemesis` names, or else all that apply. */
export function nemesisFaults(names: readonly string[] | undefined, store: ResolvedStore, workload: Workload): Fault[] {
  if (names === undefined) return faults.filter((fault) => !objectionTo(fault, store, workload));
  const needed = names.length > 0 && workload.actors?.needs ? [workload.actors.needs] : [];
  return [...new Set([...names, ...needed])].map((name) => {
    const fault = named('fault', faults, name);
    const objection = objectionTo(fault, store, workload);
    if (objection) throw new Error(objection);
    return fault;
  });
}
