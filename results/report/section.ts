import { type DrawnKey, termsOf } from '../../checker/guarantees/election/terms/drawing.ts';
import { grantsOf } from '../../checker/guarantees/ownership/grants/grants.ts';
import { type FaultWindow, faultWindows } from '../../checker/history/fault-windows.ts';
import type { History } from '../../checker/history/history.ts';
import type { Judge, Judgement } from '../../checker/judgement.ts';
import { assessRun } from '../gate/gate.ts';
import { sentencesOf } from '../gate/reasons.ts';
import { againOf, caveatsOf, groundsOf, needsOf, storeOf, workloadOf } from '../render/run-text.ts';
import { count, duration, timingRows } from '../render/wording.ts';
import type { RunRecord } from '../store/run-record.ts';
import { figuresOf, figuresOfLog } from './charts/figures.ts';
import { holdsOf } from './charts/holds.ts';
import { loadOf } from './charts/load.ts';
import { grantsAmong, termsAmong } from './charts/possessions.ts';
import { RowPacker } from './charts/rows.ts';
import { chartTerms } from './charts/terms.ts';
import type { ShownFault, Evidence, Legend, Section } from './content.ts';
import { evidenceOf, type EvidenceSource } from './evidence.ts';
import { type Axis, axisOf } from './timeline/axis.ts';
import { type Clients, clientsOfFile, clientsOfRun } from './timeline/clients.ts';
import { keysOf } from './timeline/keys.ts';
import { historyFromOrigin, originOf, originText, storyFromOrigin } from './timeline/origin.ts';
import { packTimeline } from './timeline/pack.ts';

interface JudgedHistory {
  history: History;
  /** It gives the advice. */
  judge?: Judge;
}

export interface ReportedRun extends JudgedHistory {
  record: RunRecord;
}

export interface ReportedFile extends JudgedHistory {
  file: string;
  judgement: Judgement;
  /** The arguments of `fencepost` that check it again, and the words that start Fencepost. */
  command?: string[];
  launcher?: string[];
  /** Only a log of who led when has them. Its times are shown as dates. */
  terms?: DrawnKey[];
}

export type ReportedHistory = ReportedRun | ReportedFile;

export interface PackedSection {
  section: Section;
  legend: Legend;
  columns: string;
  texts: string;
}

const mostFaultRows = 4;

function headingOfFile({ file, judgement, command, launcher }: ReportedFile) {
  const { verdict, reasons, guarantees, checkMs } = judgement;
  return {
    verdict,
    gate: verdict,
    reasons,
    guarantees,
    title: file,
    subtitle: [`A saved history, checked in ${duration(checkMs * 1e6)}`],
    caveats: [],
    grounds: [],
    again: command && againOf({ command, launcher }),
  };
}

function headingOfRun({ record }: ReportedRun) {
  const assessment = assessRun(record);
  return {
    ...assessment,
    reasons: sentencesOf(assessment.reasons),
    title: `${workloadOf(record)} on ${storeOf(record)}`,
    subtitle: [
      record.nemesis.used.length > 0 ? `Under ${record.nemesis.used.join(', ')}` : 'Without faults',
      count(record.clients, 'client'),
      `seed ${record.seed}`,
      `host ${record.host}`,
      `${record.startedAt.slice(0, 16).replace('T', ' ')} UTC`,
    ],
    caveats: caveatsOf(record),
    grounds: [...groundsOf(record), ...needsOf(record)],
    again: againOf(record),
  };
}

function shownFaults(windows: readonly FaultWindow[], axis: Axis, { owners }: Clients): ShownFault[] {
  const rows = new RowPacker(mostFaultRows);
  return windows.map(({ name, description, landed, targets = [], start, stop }) => {
    const [from, to] = [axis.mark(start), stop ? axis.mark(stop) : axis.whole.to];
    const clients = targets.filter((target) => owners.includes(target));
    return { name, description, landed, clients, from, to, healed: !!stop, row: rows.place(from, to) };
  });
}

/** In a run, new violations come before accepted ones. A file's violations are neither. */
function newFirst(violations: Evidence[]): Evidence[] {
  return violations
    .map((violation): Evidence => ({ ...violation, standing: violation.accepted === undefined ? 'new' : 'accepted' }))
    .sort((a, b) => Number(a.standing === 'accepted') - Number(b.standing === 'accepted'));
}

/** Everything that the page shows of one history, of which it may hold `allowance` operations. */
export async function sectionOf(reported: ReportedHistory, allowance: number): Promise<PackedSection> {
  const isRun = 'record' in reported;
  const judgement = isRun ? reported.record : reported.judgement;
  const { reasons, ...heading } = isRun ? headingOfRun(reported) : headingOfFile(reported);
  const judges = (guarantee: string): boolean => judgement.guarantees.some(({ name }) => name === guarantee);
  const logged = isRun ? undefined : reported.terms;
  const origin = logged ? 0 : originOf(reported.history);
  const history = historyFromOrigin(reported.history, origin);
  const { operations } = history;
  const [axis, keys, windows] = [axisOf(history), keysOf(operations), faultWindows(history.marks)];
  const clients = isRun ? clientsOfRun(operations, reported.record.clients) : clientsOfFile(operations);
  const faults = shownFaults(windows, axis, clients);
  const grants = axis.timed && judges('exclusive-grants') ? grantsOf(history) : undefined;
  const campaigned = axis.timed && judges('one-leader') && operations.some(({ f }) => f === 'campaign');
  const elections = logged ?? (campaigned ? termsOf(history) : undefined);

  // An owner's work and what a watch delivers go to no server, so they say nothing of its speed.
  const worksLocally = grants !== undefined || judges('fenced-effects');
  const calls = operations.filter(
    ({ f, process }) => !(worksLocally && f === 'act') && !clients.observers.has(process),
  );

  const named = new Set([...judgement.violations, ...judgement.findings].flatMap((found) => found.operations));
  const orders = judgement.order?.().values() ?? [];
  const timeline = await packTimeline({ operations, axis, clients, keys, named, orders, allowance });
  const { holds, overlaps, ...holdsChart } = holdsOf(grants ?? [], keys, named);
  const termsChart = chartTerms(elections ?? [], keys, named);

  const source: EvidenceSource = {
    operations,
    windows,
    axis,
    judge: reported.judge,
    possessionsAmong(involved, during) {
      const marks = during.flatMap(({ start, stop }) => (stop ? [start, stop] : start));
      return elections ? termsAmong(involved, marks, elections) : grantsAmong(involved, grants ?? []);
    },
  };
  const violations = judgement.violations.map((violation) =>
    evidenceOf({ ...violation, story: storyFromOrigin(violation, origin) }, source),
  );
  // Two leases can outlast the last event, and the chart should show that they overlap.
  const { from, to } = axis.whole;
  const lastOverlap = overlaps.reduce((latest, overlap) => Math.max(latest, overlap.to), to);
  const section: Section = {
    ...heading,
    subtitle: [...heading.subtitle, ...(origin === 0 ? [] : [originText(origin)])].join(' · '),
    guarantees: heading.guarantees.map((result) => ({
      ...result,
      promise: reported.judge?.advice?.[result.name]?.promise,
    })),
    remarks: judgement.remarks ?? [],
    timings: timingRows(judgement.timings),
    caveats: [
      ...reasons.map((reason) => `Inconclusive: ${reason.replace(/\.?$/, '.')}`),
      ...heading.caveats,
      ...history.warnings.map((warning) => `Warning: ${warning}`),
    ],
    violations: isRun ? newFirst(violations) : violations,
    findings: judgement.findings.map(({ explanation, operations: involved }) => ({
      explanation,
      last: involved.at(-1),
    })),
    figures: logged
      ? figuresOfLog(logged, axis)
      : figuresOf({ operations, calls, axis, keys, faults, grants, elections }),
    timed: axis.timed,
    whole: { from, to: Math.min(lastOverlap, to + 5 * (to - from)) },
    grain: axis.grain,
    sampled: timeline.sampled,
    faults,
    // A campaign waits for the leader to leave, so its latency is not the store's.
    load: axis.timed && !elections ? loadOf(calls, axis.whole, faults) : undefined,
    omissions: [...timeline.omissions, ...holdsChart.omissions, ...termsChart.omissions],
  };
  const legend: Legend = {
    clients: clients.names,
    owners: clients.owners,
    processes: timeline.processes,
    keys: keys.names,
    holds,
    overlaps,
    elections: termsChart.elections,
  };
  return { section, legend, columns: timeline.columns, texts: timeline.texts };
}
