import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaNode } from 'execa';

const root = join(import.meta.dirname, '../..');

/** Each episode that ran, as its faults, its victim's phase, its variant, and the anomalies that it or a repeat showed. */
function episodesIn({ all }) {
  return all
    .filter(({ purpose }) => purpose === 'learn' || purpose === 'try')
    .flatMap(({ key, faults, place, variant }) => {
      const plays = all.filter((one) => (one.of ?? one.key) === key);
      const broken = plays.filter(({ outcome }) => outcome === 'broken');
      const anomalies = new Set(broken.flatMap(({ kinds }) => kinds.map((kind) => kind.split('/')[1])));
      const ran = anomalies.size > 0 || plays.some(({ outcome }) => outcome === 'passed');
      return ran ? [[faults.join('+') || 'none', place?.phase ?? '', variant, ...anomalies]] : [];
    });
}

/** Runs the command as a user would, and returns what the pages need of its result. The run's folder stays. */
export async function runOnce(flags, seed) {
  const args = ['run', ...flags.split(' '), '--seed', String(seed), '--out', 'fencepost-runs/survey', '--json'];
  const { stdout, stderr } = await execaNode('dist/bin/fencepost.js', args, { cwd: root, reject: false, ipc: false });
  if (stdout === '') throw new Error(stderr);
  const { verdict, reasons, guarantees, violations, timings, dir } = JSON.parse(stdout);
  const { server, nodes, spec, interrupted, episodes } = JSON.parse(readFileSync(join(root, dir, 'run.json'), 'utf8'));
  if (interrupted) throw new Error('it was interrupted');
  return {
    seed,
    server,
    nodes,
    ttlMs: spec.workloads[0].ttlMs,
    verdict,
    reasons,
    guarantees: guarantees.map(({ name, status }) => {
      const anomalies = new Set(violations.filter(({ guarantee }) => guarantee === name).map(({ anomaly }) => anomaly));
      return { name, status, ...(anomalies.size > 0 && { anomalies: [...anomalies] }) };
    }),
    timings,
    episodes: episodes && episodesIn(episodes),
  };
}
