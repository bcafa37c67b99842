import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaNode } from 'execa';

const root = join(import.meta.dirname, '../..');

/** Runs the command as a user would, and answers what the pages need of its result. The run's folder stays. */
export async function runOnce(flags, seed) {
  const args = ['run', ...flags.split(' '), '--seed', String(seed), '--out', 'fencepost-runs/survey', '--json'];
  const { stdout, stderr } = await execaNode('dist/bin/fencepost.js', args, { cwd: root, reject: false, ipc: false });
  if (stdout === '') throw new Error(stderr);
  const { verdict, reasons, guarantees, violations, timings, dir } = JSON.parse(stdout);
  const { server, nodes, spec, interrupted } = JSON.parse(readFileSync(join(root, dir, 'run.json'), 'utf8'));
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
  };
}
