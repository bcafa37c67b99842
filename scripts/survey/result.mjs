// What the pages need of a saved run.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { landedFaults, namesOf } from '../../dist/checker/guarantees/election/episodes.js';
import { electionOf } from '../../dist/checker/guarantees/election/terms/terms.js';
import { lengthOf } from '../../dist/checker/guarantees/election/terms/time-spans.js';
import { readHistory } from '../../dist/checker/history/read.js';

const anomalyOf = (kind) => kind.split('/')[1];

/** Each episode that ran, as its faults, its victim's phase, its variant, and the anomalies that it or a repeat showed. */
function episodesIn({ all }) {
  return all
    .filter(({ purpose }) => purpose === 'learn' || purpose === 'try')
    .flatMap(({ key, faults, place, variant }) => {
      const plays = all.filter((one) => (one.of ?? one.key) === key);
      const broken = plays.filter(({ outcome }) => outcome === 'broken');
      const anomalies = new Set(broken.flatMap(({ kinds }) => kinds.map(anomalyOf)));
      const ran = anomalies.size > 0 || plays.some(({ outcome }) => outcome === 'passed');
      return ran ? [[faults.join('+') || 'none', place?.phase ?? '', variant, ...anomalies]] : [];
    });
}

/** Of the episodes that had too many holders, bisections included, the one whose faults took the least time in all. */
async function shortestFaultIn({ all }, dir) {
  const { keys, limit } = electionOf(await readHistory(join(dir, 'history.jsonl')));
  const faultsByKey = new Map(keys.map((ofKey) => [ofKey.episode?.plan.key, landedFaults(ofKey)]));
  const broken = all.flatMap(({ key, kinds }) =>
    kinds
      .filter((kind) => kind.startsWith(`${limit}/`))
      .map((kind) => {
        const faults = faultsByKey.get(key);
        const ms = Math.round(faults.reduce((sum, fault) => sum + lengthOf(fault), 0) / 1e6);
        return { anomaly: anomalyOf(kind), faults: namesOf(faults), ms };
      }),
  );
  return broken.sort((a, b) => a.ms - b.ms).at(0);
}

/** The command of a bug keeps its episodes, and any other its violations. */
export async function resultIn(dir, isOfBug) {
  const record = JSON.parse(readFileSync(join(dir, 'run.json'), 'utf8'));
  const { seed, server, nodes, spec, verdict, reasons, guarantees, violations, timings, episodes } = record;
  if (record.interrupted) throw new Error('it was interrupted');
  if (record.distrusted) throw new Error(reasons[0]);
  const result = {
    seed,
    server,
    nodes,
    ttlMs: spec.workloads[0].timing.ttlMs,
    verdict,
    reasons,
    guarantees: guarantees.map(({ name, status }) => {
      const anomalies = new Set(violations.filter(({ guarantee }) => guarantee === name).map(({ anomaly }) => anomaly));
      return { name, status, ...(anomalies.size > 0 && { anomalies: [...anomalies] }) };
    }),
    timings,
  };
  if (isOfBug) return { ...result, episodes: episodes && episodesIn(episodes) };
  const { planned, run, broken } = episodes;
  return {
    ...result,
    counts: { planned, run, broken },
    shortestFault: await shortestFaultIn(episodes, dir),
    violations: violations.map(({ guarantee, anomaly, faults, overlap }) => ({ guarantee, anomaly, faults, overlap })),
  };
}
