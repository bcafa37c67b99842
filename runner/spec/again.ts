import { askedFor } from '../../nemesis/choose.ts';
import type { ClientSpec } from '../../clients/spec.ts';
import type { ExternalRequest } from '../../cluster/external/access.ts';
import type { ChoosableFlag, RunSpec } from './run-spec.ts';

const flag = (name: string, value: string | number | undefined): string[] =>
  value === undefined || value === '' ? [] : [`--${name}`, String(value)];

function clientFlags({ name, code }: ClientSpec): string[] {
  if (code.kind === 'built-in') return [];
  if (code.kind === 'library') return flag('library', name);
  if (code.kind === 'program') return flag('program', code.path);
  if (code.kind === 'command') return flag('adapter-command', code.command);
  return flag('adapter', code.kind === 'module' ? code.path : 'YOUR-MODULE');
}

const accessFlags = ({ endpoint = [], user, passwordFile, cacert, cert, key }: ExternalRequest): string[] => [
  '--endpoint',
  ...endpoint,
  ...Object.entries({ user, 'password-file': passwordFile, cacert, cert, key }).flatMap((pair) => flag(...pair)),
];

/** The arguments of `fencepost` that repeat the spec of one run. A workload that meets no faults takes no `--nemesis`. */
export function argumentsOf(spec: RunSpec, underFaults: boolean): string[] {
  const { store, clients, scenario } = spec;
  const library = clients.map(({ code }) => code).find((code) => code.kind === 'library');
  const [workload] = spec.workloads;
  const ifChosen = (name: ChoosableFlag, value: string | number) =>
    spec.chosen.includes(name) ? flag(name, value) : [];
  const faults = scenario
    ? flag('scenario', scenario.file)
    : flag('nemesis', askedFor(workload.faults, workload.unaffected).join(',') || 'none');
  return [
    'run',
    ...(store.backendFlag === library?.backend ? [] : flag('backend', store.backendFlag)),
    ...(store.access ? accessFlags(store.access) : []),
    ...(store.allow ?? []).flatMap((address) => flag('allow', address)),
    ...ifChosen('nodes', store.nodes),
    ...ifChosen('host', store.host),
    ...clients.flatMap(clientFlags),
    ...Object.entries(spec.settings)
      .filter(([key, value]) => library?.settings[key] !== value || scenario?.settingKeys.includes(key))
      .flatMap(([key, value]) => flag('set', `${key}=${value}`)),
    ...flag('workload', workload.name),
    ...(underFaults ? faults : []),
    ...flag('bug', workload.bug),
    ...ifChosen('clients', workload.clients),
    ...ifChosen('duration', workload.durationSeconds),
    ...flag('expect', spec.expect),
    ...flag('require', spec.require.join(',')),
    ...flag('shard', spec.shard && `${spec.shard.index}/${spec.shard.count}`),
    ...ifChosen('out', spec.out),
    ...flag('seed', spec.seeds.first),
  ];
}
