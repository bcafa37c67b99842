import { fencepost, jsonLines, scratch } from '../../testing/cli.ts';

/** Runs `fencepost run`, and answers its exit code and its runs by `workload fault`. */
export async function gate(args, options) {
  const { exitCode, stdout, stderr } = await fencepost(['run', ...args, '--json', '--out', scratch()], options);
  const runs = Object.fromEntries(jsonLines(stdout).map((run) => [`${run.workload} ${run.nemesis[0] ?? 'none'}`, run]));
  return { exitCode, runs, output: `${stderr}\n${stdout}` };
}

export const withStatus = (status, { guarantees }) =>
  guarantees.filter((guarantee) => guarantee.status === status).map(({ name }) => name);
