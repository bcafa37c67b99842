import type { Command } from 'commander';
import { parseRequired } from '../../../results/gate/required.ts';
import { defaults, limits } from '../../../runner/spec/defaults.ts';
import type { RunRequest } from '../../../runner/spec/request.ts';
import { faultNames, repeated, seconds, setting, shard, whole } from '../../flag-values.ts';

type RunFlags = RunRequest & { json?: true; writeExpect?: string | true };

const usualExpectations = 'fencepost-expect.yaml';

export function addRun(program: Command): void {
  program
    .command('run')
    .description('run workloads against a store under faults, and judge what happened')
    .option(
      '--backend <name>',
      `a store that \`fencepost list\` names, or the path of a backend file (default: ${defaults.backend})`,
    )
    .option('--adapter <module>', 'your own client, as a .ts or .js module; without --backend it finds its own store')
    .option('--adapter-command <command>', 'the same in any language, as a process that speaks JSON Lines', repeated)
    .option(
      '--program <file>',
      'a program as you deploy it, described in a few lines of YAML; it runs `election`',
      repeated,
    )
    .option(
      '--library <name[@version]>',
      'a lock library that `fencepost list` names; it is fetched, and runs `election` on its store',
      repeated,
    )
    .option('--workload <name>', 'one workload (default: the suite, with a run for each workload and fault)')
    .option(
      '--nemesis <names>',
      'faults with commas between them, a+b for two at once, all, or none (default: the usual ones that apply)',
      faultNames,
    )
    .option('--scenario <file>', 'a workload with a fixed schedule of faults, in YAML')
    .option('--bug <name>', 'a faulty variant of the workload')
    .option('--set <key=value>', 'an option of the backend or the workload; may be repeated', setting)
    .option('--host <name>', 'where the servers run: auto, namespaces or containers', defaults.host)
    .option(
      '--allow <host:port>',
      'an address that your adapter may reach besides the cluster; may be repeated',
      repeated,
    )
    .option('--endpoint <address...>', 'a cluster that you run yourself, as HOST:PORT or URL; no fault touches it')
    .option('--user <name>', 'for --endpoint (default: $FENCEPOST_USER)')
    .option('--password-file <file>', 'for --endpoint (default: the password in $FENCEPOST_PASSWORD)')
    .option('--cacert <file>', "for --endpoint: the authority that signed the servers' certificates")
    .option('--cert <file>', 'for --endpoint: a client certificate')
    .option('--key <file>', 'the private key of --cert')
    .option('--nodes <n>', "the size of the cluster (default: the backend's)", whole(1, limits.nodes))
    .option(
      '--clients <n>',
      `how many clients each workload has (default: ${defaults.clients}, or the protocol's)`,
      whole(1, limits.clients),
    )
    .option(
      '--duration <seconds>',
      `how long each run lasts (default: ${defaults.durationSeconds}, or what the workload and its faults need)`,
      seconds,
    )
    .option('--seed <n>', 'decides the plan and the faults (default: random)', whole(0, limits.seed))
    .option('--runs <n>', 'try this many seeds, and stop at the first new violation', whole(1, limits.runs))
    .option('--shard <i/n>', 'make only the i-th of n shares of the runs; `fencepost report` merges them', shard)
    .option('--expect <file>', 'the violations that are known and accepted')
    .option('--require <names>', 'guarantees, with commas between them, that must be tested for a pass', parseRequired)
    .option('--out <dir>', 'the folder in which each run gets a new folder', defaults.out)
    .option('--write-expect [file]', `add the new violations to a file (default: --expect's, or ${usualExpectations})`)
    .option('--json', 'print one line of JSON for each run, and nothing else')
    .addHelpText(
      'after',
      '\nGive --program, --adapter-command or --library twice to run two versions side by side, as in a rollout.',
    )
    .action(async ({ json, writeExpect, ...flags }: RunFlags) => {
      const { runCommand } = await import('./run-command.ts');
      const draft = writeExpect === true ? (flags.expect ?? usualExpectations) : writeExpect;
      process.exitCode = await runCommand(flags, json === true, draft);
    });
}
