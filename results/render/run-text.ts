import type { Judgement } from '../../checker/judgement.ts';
import { variablesIn } from '../../secrets/placeholders.ts';
import type { RunRecord, RunViolation } from '../store/run-record.ts';
import { assessRun, didLand, flawsOf, singleFaultsOf } from '../gate/gate.ts';
import type { Reason } from '../gate/reasons.ts';
import { count, duration, number, shellLine, timingRows } from './wording.ts';

/** Of a store that an adapter finds for itself, no node is known. */
export const storeOf = ({ server, nodes }: RunRecord): string =>
  nodes === 0 ? server : `${server}, ${count(nodes, 'node')}`;

/** The workload with its library and the options that were set. A library's usual options are not in the command. */
export function workloadOf({ workload, labels = [], library, bug, settings, command }: RunRecord): string {
  const set = Object.entries(settings).filter(
    ([key]) => !library || command.some((word) => word.startsWith(`${key}=`)),
  );
  const pairs = [...Object.entries({ library, bug }).filter(([, value]) => value), ...set];
  return [workload, ...labels, ...pairs.map((pair) => pair.join('='))].join(' ');
}

/** The workload with its faults, such as `cas under partition`. */
export function circumstancesOf(record: RunRecord): string {
  const { used } = record.nemesis;
  return `${workloadOf(record)} ${used.length > 0 ? `under ${used.join(', ')}` : 'without faults'}`;
}

/** What `--expect` made of a violation. */
export function acceptanceOf(violation: Partial<RunViolation>): string[] {
  const { accepted, acceptedOnlyUnder, acceptedOnlyUpToMs, overlap, faults, faultsBefore = [] } = violation;
  if (accepted !== undefined) return [`Accepted: ${accepted}`];
  if (acceptedOnlyUpToMs !== undefined) {
    const seen = !overlap
      ? 'no overlap is measured for this violation'
      : overlap.bounded
        ? 'this one was longer'
        : 'this one is unbounded';
    return [`Not accepted: your entry allows an overlap of ${duration(acceptedOnlyUpToMs * 1e6)}, and ${seen}.`];
  }
  if (!acceptedOnlyUnder) return [];
  const entry = `Not accepted: your entry is for the fault ${acceptedOnlyUnder.join(', ')}`;
  if (faults) return [`${entry}, and this episode had ${faults.join(' and ') || 'no fault'}.`];
  const when = faultsBefore.length > 0 ? `after ${faultsBefore.join(', ')} and no other fault` : 'before any fault';
  return [`${entry}, and this came ${when} had begun.`];
}

/** The advice that the judge fitted to this violation. */
export const adviceOf = ({ advice }: Pick<RunViolation, 'advice'>): string[] =>
  advice ? [`Likely cause: ${advice.cause}`, `What to do: ${advice.remedy}`] : [];

/** How many episodes ran, and how near the lock came to having two leaders. */
export function episodesOf({
  episodes,
  timings,
  violations,
}: Pick<Judgement, 'episodes' | 'timings' | 'violations'>): string[] {
  if (!episodes) return [];
  const { planned, run, broken } = episodes;
  const ran = run === planned ? count(run, 'episode') : `${number(run)} of ${count(planned, 'episode')}`;
  const margin = violations.some(({ overlap }) => overlap) ? undefined : timings?.margin;
  const smallest =
    margin &&
    `The smallest margin was ${duration(margin.worstMs * 1e6)}, from the last yes of a leader under a fault to its successor's win.`;
  return [
    [`${ran} ran${broken > 0 ? `, and ${number(broken)} broke a guarantee` : ''}.`, smallest ?? []].flat().join(' '),
  ];
}

/** The reasons that the line of no guarantee gives. A guarantee that would have held gives the run's flaws. */
export function reasonsBesideGuarantees(record: RunRecord): Reason[] {
  const given = record.guarantees.some(({ status }) => status === 'held') ? flawsOf(record) : [];
  return assessRun(record).reasons.filter(
    ({ kind }) => kind !== 'undecided' && !given.some((flaw) => flaw.kind === kind),
  );
}

export const remarksOf = (record: RunRecord): string[] => [...(record.remarks ?? []), ...missedFaultsOf(record)];

export const timingsOfRuns = (records: readonly RunRecord[]): string[][] =>
  records.flatMap((record) => timingRows(record.timings).map((row) => [circumstancesOf(record), ...row]));

export const unseenText = (entry: string): string => `Accepted, but not seen this time: ${entry}`;

/** The command that repeats a violation alone, if it has one, and otherwise the run. */
export const againOf = (
  { launcher = ['fencepost'], command }: Pick<RunRecord, 'launcher' | 'command'>,
  violation?: Pick<RunViolation, 'command'>,
): string => shellLine([...launcher, ...(violation?.command ?? command)]);

/** What must be in the environment to repeat a run. Its command reads a backend file again, and `replay` does not. */
export function needsOf({ command, spec }: Pick<RunRecord, 'command' | 'spec'>): string[] {
  const forBoth = variablesIn(command);
  const forReplay = variablesIn([spec]).filter((variable) => !forBoth.includes(variable));
  const needs = Object.entries({ 'run it again or replay it': forBoth, 'replay it': forReplay });
  return needs
    .filter(([, variables]) => variables.length > 0)
    .map(([what, variables]) => `Secrets are not saved. To ${what}, set ${variables.join(', ')} in the environment.`);
}

const landedOf = ({ landed }: RunRecord): [fault: string, times: number][] =>
  Object.entries(landed).filter(([, times]) => times > 0);

export function operationsOf({ operations: { ok, fail, info } }: RunRecord): string {
  return `${count(ok + fail + info, 'operation')} (${number(ok)} ok, ${number(fail)} refused or failed, ${number(info)} unknown)`;
}

export function faultsOf(record: RunRecord): string {
  if (record.faults === 0) return record.nemesis.used.length === 0 ? 'no faults' : 'no fault landed';
  const each = landedOf(record).map(([fault, times]) => `${fault} ×${times}`);
  return `${count(record.faults, 'fault')} landed (${each.join(', ')})`;
}

function leasesOf({ leases, adapter, library }: RunRecord): string | undefined {
  const whose = (adapter ?? library) ? 'adapter' : 'store';
  if (leases === 'adapter') return `The ${whose}'s own lease logic ran.`;
  return leases && `Fencepost's lease logic ran, built on the ${whose}'s CAS: the ${whose} has none of its own.`;
}

/** Whose code ran, and how the run came about. */
export function provenanceOf(record: RunRecord): string[] {
  const provenance = [
    ...(record.bug === undefined ? [] : [`The bug ${record.bug} was put in on purpose.`]),
    leasesOf(record) ?? [],
  ].flat();
  if (record.shrunkFrom) {
    const operations = record.operations.ok + record.operations.fail + record.operations.info;
    // A run with fewer faults may get more done.
    const fell = operations < record.shrunkFrom.operations;
    const size = (run: Record<'faults' | 'clients' | 'operations', number>): string => {
      const [faults, clients] = [count(run.faults, 'fault'), count(run.clients, 'client')];
      return fell ? `${faults}, ${clients} and ${count(run.operations, 'operation')}` : `${faults} and ${clients}`;
    };
    provenance.push(
      `Shrunk from ${size(record.shrunkFrom)} to ${size({ ...record, operations })}.`,
      "To repeat it exactly, give this run's folder to fencepost replay.",
    );
  }
  return provenance;
}

/** A run can pass although some of its faults did not land, if the user named none of them and another did land. */
function missedFaultsOf(record: RunRecord): string[] {
  if (assessRun(record).gate !== 'pass') return [];
  const scheduled = new Set(record.nemesis.used.flatMap(singleFaultsOf));
  const missed = [...scheduled].filter((fault) => !didLand(record, fault));
  const them = missed.length === 1 ? 'it' : 'them';
  return missed.length > 0 ? [`${missed.join(', ')} did not land, so this pass says nothing about ${them}.`] : [];
}

/** What a reader must know before trusting the verdict. */
export function caveatsOf(record: RunRecord): string[] {
  const { shrunkFrom, violations, nemesis } = record;
  const lost = shrunkFrom?.broken.filter((name) => !violations.some(({ guarantee }) => guarantee === name)) ?? [];
  const caveats = missedFaultsOf(record);
  if (lost.length > 0) caveats.push(`Before shrinking it also broke ${lost.join(', ')}.`);
  if (assessRun(record).verdict === 'pass' && nemesis.onServers?.every((fault) => !didLand(record, fault))) {
    caveats.push('There were no server faults, so this pass says nothing about servers that are cut off or crash.');
  }
  return caveats;
}

/** The remarks on several runs. One that every run of a workload has is given once, and any other names its run. */
export function remarksOnRuns(records: readonly RunRecord[]): string[] {
  const lines = [...new Set(records.map(workloadOf))].flatMap((workload) => {
    const runs = records.filter((record) => workloadOf(record) === workload);
    const notes = runs.map((record) => [...remarksOf(record), leasesOf(record) ?? []].flat());
    const shared = notes[0].filter((note) => notes.every((others) => others.includes(note)));
    const prefix = runs.length === records.length ? '' : `${workload}: `;
    const own = runs.flatMap((record, at) =>
      notes[at].filter((note) => !shared.includes(note)).map((note) => `${circumstancesOf(record)}: ${note}`),
    );
    return [...shared.map((note) => prefix + note), ...own];
  });
  return [...new Set(lines)];
}
