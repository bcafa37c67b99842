import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from './cli.ts';

/** Returns the path of a scenario for an election. The file lasts as long as a `scratch` folder does. */
export function electionScenario(fields, whenDone?) {
  const path = join(scratch(whenDone), 'scenario.json');
  writeFileSync(path, JSON.stringify({ workload: 'election', faults: [], ...fields }));
  return path;
}

/** The fault of one episode, which strikes a leader at its first request and lasts until a rival has led. */
export const pastTheLease = (fault) => ({
  fault,
  when: { phase: 'leading', message: 1 },
  hold: '1.3lease',
  until: 'takeover',
});
