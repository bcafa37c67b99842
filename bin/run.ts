import { randomInt } from 'node:crypto';
import { type Command, InvalidArgumentError } from 'commander';
import { defaults } from '../runner/defaults.ts';

/** The flags of `run`, as commander parses them. */
export interface RunFlags {
  backend?: string;
  adapter?: string;
  adapterCommand?: string;
  workload?: string;
  nemesis?: string[];
  set?: Record<string, string>;
  host: string;
  nodes?: number;
  clients: number;
  duration: number;
  seed?: number;
  out: string;
  json?: true;
}

const largestSeed = 2 ** 32 - 1;
const mostClients = 200;
const longestSeconds = 3600;

const whole = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= longestSeconds) return Number(text);
  throw new InvalidArgumentError(`Give a number of seconds above 0 and up to ${longestSeconds}, without a unit.`);
}

function faultNames(text: string, earlier: string[] = []): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (text === 'none' && earlier.length === 0) return [];
  if (names.includes('none') || names.includes('')) {
    throw new InvalidArgumentError('Give "none" alone, or names of faults with commas between them.');
  }
  return [...earlier, ...names];
}

function setting(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError('Write it as KEY=VALUE, such as reads=serializable.');
  return { ...earlier, [key]: value };
}

export function addRun(program: Command): void {
  program
    .command('run')
    .description('run workloads against a store under faults, and judge what happened')
    .option('--backend <name>', `the store; \`fencepost list\` names the choices (default: ${defaults.backend})`)
    .option('--adapter <module>', 'your own client, as a .ts or .js module; without --backend it finds its own store')
    .option('--adapter-command <command>', 'the same in any language, as a process that speaks JSON Lines')
    .option('--workload <name>', 'one workload (default: the suite, with a run for each workload and fault)')
    .option('--nemesis <names>', 'faults, with commas between them, or none (default: all that apply)', faultNames)
    .option('--set <key=value>', 'an option of the backend or the workload; may be repeated', setting)
    .option('--host <name>', 'where the servers run: auto or namespaces', defaults.host)
    .option('--nodes <n>', "the size of the cluster (default: the backend's)", whole(1, 9))
    .option('--clients <n>', 'how many clients each workload has', whole(1, mostClients), defaults.clients)
    .option(
      '--duration <seconds>',
      'how long each run lasts, before its final round',
      seconds,
      defaults.durationSeconds,
    )
    .option('--seed <n>', 'decides the plan and the faults (default: random)', whole(0, largestSeed))
    .option('--out <dir>', 'the folder in which each run gets a new folder', defaults.out)
    .option('--json', 'print one line of JSON for each run, and nothing else')
    .action(async ({ set = {}, duration, seed = randomInt(1_000_000), json, ...flags }: RunFlags) => {
      const { conduct } = await import('./conduct.ts');
      process.exitCode = await conduct({ ...flags, settings: set, durationSeconds: duration, seed }, json === true);
    });
}
