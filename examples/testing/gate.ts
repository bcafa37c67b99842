import { fencepost, jsonLines, scratch } from '../../testing/cli.ts';

/** Runs `fencepost run`, with a fixed seed, and returns its exit code and its runs by `workload fault`. */
export async function gate(args, options) {
  const { exitCode, stdout, stderr } = await fencepost(
    ['run', '--seed', '1', ...args, '--json', '--out', scratch()],
    options,
  );
  const runs = Object.fromEntries(jsonLines(stdout).map((run) => [`${run.workload} ${run.nemesis[0] ?? 'none'}`, run]));
  return { exitCode, runs, output: `${stderr}\n${stdout}` };
}

export const withStatus = (status, { guarantees }) =>
  guarantees.filter((guarantee) => guarantee.status === status).map(({ name }) => name);
