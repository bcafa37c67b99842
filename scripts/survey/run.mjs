import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaNode } from 'execa';
import { serverOf } from './servers.mjs';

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
export async function runOnce({ library, part, flags, seed }, keys) {
  const { args: ofServer, env } = await serverOf(library, part);
  const args = [
    'run',
    ...flags.split(' '),
    ...ofServer,
    ...(keys ? ['--set', `keys=${keys}`] : []),
    '--seed',
    String(seed),
    '--out',
    'fencepost-runs/survey',
    '--json',
  ];
  const { stdout, stderr } = await execaNode('dist/bin/fencepost.js', args, {
    cwd: root,
    env,
    reject: false,
    ipc: false,
  });
  if (stdout === '') throw new Error(stderr);
  const { verdict, reasons, guarantees, violations, timings, episodes: counts, dir } = JSON.parse(stdout);
  const { server, nodes, spec, interrupted, episodes } = JSON.parse(readFileSync(join(root, dir, 'run.json'), 'utf8'));
  if (interrupted) throw new Error('it was interrupted');
  return {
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
    ...(part === 'bugs'
      ? { episodes: episodes && episodesIn(episodes) }
      : {
          counts,
          violations: violations.map(({ guarantee, anomaly, faults, overlap, shortestFaultMs }) => ({
            guarantee,
            anomaly,
            faults,
            overlap,
            shortestFaultMs,
          })),
        }),
  };
}
