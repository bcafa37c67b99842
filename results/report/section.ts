import type { History, Operation } from '../../checker/history.ts';
import type { Judgement } from '../../checker/judgement.ts';
import { type Grant, grantsOf } from '../../checker/ownership/grants.ts';
import { adviceFor } from '../advice.ts';
import { againOf, caveatsOf, guaranteesOf, leasesOf, storeOf, workloadOf } from '../basis.ts';
import { type FaultSpan, faultSpans } from '../faults.ts';
import type { RunRecord } from '../run-record.ts';
import { faultsDuring, storyOf } from '../story.ts';
import { count, duration, number } from '../wording.ts';
import { type Axis, axisOf, rowOf } from './axis.ts';
import { clientsOfFile, clientsOfRun } from './clients.ts';
import type { Evidence, Fault, Legend, Section } from './content.ts';
import { concerns, holdsOf, takeovers } from './holds.ts';
import { contendedKeys, type Keys, keysOf } from './keys.ts';
import { isRefusal, loadOf } from './load.ts';
import { pictureOf } from './picture.ts';
import { timelineOf } from './timeline.ts';

/** A history with its verdict: a run's, or a file's. */
export type Judged = { history: History } & ({ record: RunRecord } | { file: string; judgement: Judgement });

export interface PackedSection {
  section: Section;
  legend: Legend;
  columns: string;
  texts: string;
}

function headingOf(judged: Judged) {
  if ('file' in judged) {
    const { file, judgement } = judged;
    const subtitle = `A saved history, checked in ${duration(judgement.checkMs * 1e6)}`;
    return { title: file, subtitle, guarantees: judgement.guarantees, caveats: [] };
  }
  const { record } = judged;
  const subtitle = [
    record.nemesis.used.length > 0 ? `Under ${record.nemesis.used.join(', ')}` : 'Without faults',
    count(record.clients, 'client'),
    `seed ${record.seed}`,
    `host ${record.host}`,
    `${record.startedAt.slice(0, 16).replace('T', ' ')} UTC`,
  ];
  return {
    title: `${workloadOf(record)} on ${storeOf(record)}`,
    subtitle: subtitle.join(' · '),
    guarantees: guaranteesOf(record),
    caveats: caveatsOf(record),
    again: againOf(record),
    leases: leasesOf(record),
  };
}

function figuresOf(operations: readonly Operation[], axis: Axis, keys: Keys, faults: Fault[], grants?: Grant[]) {
  const tally = { ok: 0, refused: 0, fail: 0, info: 0 };
  for (const operation of operations) tally[isRefusal(operation) ? 'refused' : operation.outcome]++;
  const landed = new Map<string, number>();
  for (const fault of faults) if (fault.landed) landed.set(fault.name, (landed.get(fault.name) ?? 0) + 1);
  const figures: Section['figures'] = [
    {
      figure: number(operations.length),
      label: axis.timed ? `operations in ${duration(axis.whole.to - axis.whole.from)}` : 'operations',
      detail: `${number(tally.ok)} ok, ${number(tally.refused)} refused, ${number(tally.fail)} failed, ${number(tally.info)} unknown`,
    },
    {
      figure: `${number(contendedKeys(operations, keys))} of ${number(keys.names.length)}`,
      label: 'keys contended',
      detail: 'two clients were after them at once',
    },
    {
      figure: faults.length > 0 ? `${faults.filter((fault) => fault.landed).length} of ${faults.length}` : '0',
      label: 'faults landed',
      detail: [...landed].map(([name, times]) => `${name} ×${times}`).join(', '),
    },
  ];
  if (!grants) return figures;
  const detail = `without a release, among ${count(grants.length, 'grant')}`;
  return figures.toSpliced(2, 0, { figure: number(takeovers(grants)), label: 'takeovers', detail });
}

function evidenceOf(
  { violations }: Judgement,
  { operations }: History,
  spans: FaultSpan[],
  axis: Axis,
  grants: Grant[],
) {
  return violations.map((violation): Evidence => {
    const { guarantee, headline, explanation } = violation;
    const calls = new Set(violation.operations);
    const scene = {
      operations: [...calls].flatMap((call) => operations[rowOf(operations, call)] ?? []),
      grants: grants.filter((grant) => concerns(grant, calls)),
      faults: faultsDuring(violation, spans),
      story: storyOf(violation, spans),
    };
    const advice = adviceFor(violation);
    return { guarantee, headline, explanation, advice, operations: [...calls], ...pictureOf(scene, axis) };
  });
}

/** Everything that the page shows of one history, of which it may hold `allowance` operations. */
export async function sectionOf(judged: Judged, allowance: number): Promise<PackedSection> {
  const { history } = judged;
  const { operations } = history;
  const judgement = 'record' in judged ? judged.record : judged.judgement;
  const [axis, keys, spans] = [axisOf(history), keysOf(operations), faultSpans(history.marks)];
  const clients = 'record' in judged ? clientsOfRun(operations, judged.record.clients) : clientsOfFile(operations);
  const named = new Set([...judgement.violations, ...judgement.findings].flatMap((told) => told.operations));
  const leased = axis.timed && judgement.guarantees.some(({ name }) => name === 'exclusive-grants');
  const grants = leased ? grantsOf(history) : undefined;

  const faults = spans.map(({ start, stop, ...fault }): Fault => {
    return { ...fault, from: axis.mark(start), to: stop ? axis.mark(stop) : axis.whole.to, healed: !!stop };
  });
  // An owner's work and what an observer is told go to no server, so they say nothing of its speed.
  const observers = new Set(
    [...clients.laneOf].filter(([, lane]) => clients.names[lane].startsWith('observer')).map(([process]) => process),
  );
  const calls = operations.filter(({ f, process }) => !(leased && f === 'act') && !observers.has(process));

  const orders = judgement.order?.().values() ?? [];
  const { processes, columns, texts, omissions } = await timelineOf({
    operations,
    axis,
    clients,
    keys,
    named,
    orders,
    allowance,
  });
  const chart = holdsOf(grants ?? [], keys, named);
  const heading = headingOf(judged);
  const section: Section = {
    ...heading,
    verdict: judgement.verdict,
    caveats: [
      ...judgement.reasons.map((reason) => `Inconclusive: ${reason}.`),
      ...heading.caveats,
      ...history.warnings.map((warning) => `Warning: ${warning}`),
    ],
    violations: evidenceOf(judgement, history, spans, axis, grants ?? []),
    findings: judgement.findings.map((finding) => ({
      explanation: finding.explanation,
      operations: finding.operations,
    })),
    figures: figuresOf(operations, axis, keys, faults, grants),
    timed: axis.timed,
    whole: axis.whole,
    grain: axis.grain,
    faults,
    load: axis.timed ? loadOf(calls, axis.whole, faults) : undefined,
    omissions: [...omissions, ...chart.omissions],
  };
  const legend = { clients: clients.names, processes, keys: keys.names, holds: chart.holds, overlaps: chart.overlaps };
  return { section, legend, columns, texts };
}
