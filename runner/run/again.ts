import { join, relative } from 'node:path';
import type { History } from '../../checker/history/history.ts';
import { saveScenario } from '../../results/store/run-folder.ts';
import type { RunRecord, RunViolation } from '../../results/store/run-record.ts';
import { workloadNamed } from '../catalogue.ts';
import { argumentsOf } from '../spec/again.ts';
import type { RunSpec } from '../spec/run-spec.ts';

/** Gives each violation of an episode a scenario file that repeats it alone, and the command that runs that file. */
export function withScenarios(record: RunRecord, history: History, spec: RunSpec, dir: string): RunRecord {
  const { workload, clients, settings } = record;
  const { episodes } = workloadNamed(workload);
  function withScenario(violation: RunViolation): RunViolation {
    const again = episodes?.again(violation, record, history);
    if (!again) return violation;
    const path = join(dir, 'episodes', `${violation.key as string}.yaml`);
    saveScenario(path, { workload, clients, ...again });
    const file = relative('.', path).startsWith('..') ? path : relative('.', path);
    const { keys: _atOnce, ...others } = settings;
    const alone: RunSpec = {
      ...spec,
      settings: others,
      scenario: { file, ...again, settingKeys: [] },
      shard: undefined,
      require: [],
      chosen: spec.chosen.filter((flag) => flag !== 'duration' && flag !== 'clients'),
    };
    return { ...violation, scenario: file, command: argumentsOf(alone, true) };
  }
  return { ...record, violations: record.violations.map(withScenario) };
}
