import type { History } from '../../checker/history/history.ts';
import type { Judgement } from '../../checker/judgement.ts';
import { type Grant, grantsOf } from '../../checker/guarantees/ownership/grants.ts';
import { assessRun } from '../gate/gate.ts';
import { adviceFor } from './advice.ts';
import { againOf, caveatsOf, groundsOf, standingOf, storeOf, workloadOf } from '../render/basis.ts';
import { type FaultWindow, faultWindows } from '../../checker/history/fault-windows.ts';
import type { RunRecord, RunViolation } from '../store/run-record.ts';
import { faultsDuring, storyOf } from '../render/story.ts';
import { count, duration, shellLine } from '../render/wording.ts';
import { type Axis, axisOf, rowOf } from './axis.ts';
import { clientsOfFile, clientsOfRun } from './clients.ts';
import type { Evidence, Fault, Legend, Section } from './content.ts';
import { figuresOf } from './figures.ts';
import { concerns, holdsOf } from './holds.ts';
import { keysOf } from './keys.ts';
import { loadOf } from './load.ts';
import { pictureOf } from './picture.ts';
import { timelineOf } from './timeline.ts';

/** A history with its verdict: a run's, or a file's. */
export type Judged = { history: History } & (
  { record: RunRecord } | { file: string; judgement: Judgement; command?: string[] }
);

export interface PackedSection {
  section: Section;
  legend: Legend;
  columns: string;
  texts: string;
}

function headingOf(judged: Judged) {
  if ('file' in judged) {
    const { file, judgement, command } = judged;
    const subtitle = `A saved history, checked in ${duration(judgement.checkMs * 1e6)}`;
    return {
      title: file,
      subtitle,
      guarantees: judgement.guarantees,
      caveats: [],
      grounds: [],
      again: command && shellLine(['fencepost', ...command]),
    };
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
    guarantees: assessRun(record).guarantees,
    caveats: caveatsOf(record),
    again: againOf(record),
    grounds: groundsOf(record),
  };
}

function evidenceOf(judged: Judged, spans: FaultWindow[], axis: Axis, grants: Grant[]) {
  const { operations } = judged.history;
  const violations: RunViolation[] = 'record' in judged ? judged.record.violations : judged.judgement.violations;
  const evidence = violations.map((violation): Evidence => {
    const { guarantee, headline, explanation } = violation;
    const calls = new Set(violation.operations);
    const scene = {
      operations: [...calls].flatMap((call) => operations[rowOf(operations, call)] ?? []),
      grants: grants.filter((grant) => concerns(grant, calls)),
      faults: faultsDuring(violation, spans),
      story: storyOf(violation, spans),
    };
    const [advice, remarks] = [adviceFor(violation), standingOf(violation)];
    const standing = 'file' in judged ? undefined : violation.accepted === undefined ? 'new' : 'accepted';
    return {
      guarantee,
      headline,
      explanation,
      advice,
      standing,
      remarks,
      operations: [...calls],
      ...pictureOf(scene, axis),
    };
  });
  return evidence.sort((a, b) => Number(a.standing === 'accepted') - Number(b.standing === 'accepted'));
}

/** Everything that the page shows of one history, of which it may hold `allowance` operations. */
export async function sectionOf(judged: Judged, allowance: number): Promise<PackedSection> {
  const { history } = judged;
  const { operations } = history;
  const judgement = 'record' in judged ? judged.record : judged.judgement;
  const [axis, keys, spans] = [axisOf(history), keysOf(operations), faultWindows(history.marks)];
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
  const fenced = judgement.guarantees.some(({ name }) => name === 'fenced-effects');
  const calls = operations.filter(({ f, process }) => !((leased || fenced) && f === 'act') && !observers.has(process));

  const orders = judgement.order?.().values() ?? [];
  const subject = { operations, axis, clients, keys, named, orders, allowance };
  const { processes, columns, texts, omissions } = await timelineOf(subject);
  const chart = holdsOf(grants ?? [], keys, named);
  // Two leases can outlast the last event, and the chart should show that they overlap.
  const { from, to } = axis.whole;
  const lastOverlap = chart.overlaps.reduce((latest, overlap) => Math.max(latest, overlap.to), to);
  const heading = headingOf(judged);
  const section: Section = {
    ...heading,
    verdict: judgement.verdict,
    caveats: [
      ...judgement.reasons.map((reason) => `Inconclusive: ${reason}.`),
      ...heading.caveats,
      ...history.warnings.map((warning) => `Warning: ${warning}`),
    ],
    violations: evidenceOf(judged, spans, axis, grants ?? []),
    findings: judgement.findings.map((finding) => ({
      explanation: finding.explanation,
      last: finding.operations.at(-1),
    })),
    figures: figuresOf({ operations, calls, axis, keys, faults, grants }),
    timed: axis.timed,
    whole: { from, to: Math.min(lastOverlap, to + 5 * (to - from)) },
    grain: axis.grain,
    faults,
    load: axis.timed ? loadOf(calls, axis.whole, faults) : undefined,
    omissions: [...omissions, ...chart.omissions],
  };
  const legend = { clients: clients.names, processes, keys: keys.names, holds: chart.holds, overlaps: chart.overlaps };
  return { section, legend, columns, texts };
}
