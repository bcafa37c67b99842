import { type FaultWindow, faultWindows } from '../../checker/history/fault-windows.ts';
import type { History } from '../../checker/history/history.ts';
import type { Judge, Judgement, Violation } from '../../checker/judgement.ts';
import type { Terms } from '../../checker/terms.ts';
import { assessRun } from '../gate/gate.ts';
import { shownGuaranteesOf } from '../gate/matrix.ts';
import { sentencesOf } from '../gate/reasons.ts';
import { againOf, caveatsOf, provenanceOf, needsOf, storeOf, workloadOf } from '../render/run-text.ts';
import { byKind, newFirst } from '../render/violation-order.ts';
import { count, duration, timingRows } from '../render/wording.ts';
import type { RunRecord, RunViolation } from '../store/run-record.ts';
import { gridOf } from './charts/episodes.ts';
import { figureOf, figuresOf } from './charts/figures.ts';
import { loadOf } from './charts/load.ts';
import { chartOf } from './charts/terms.ts';
import type { ShownFault, Legend, Section } from './content.ts';
import { evidenceOf } from './evidence.ts';
import { type Axis, axisOf } from './timeline/axis.ts';
import { type Clients, clientsOf } from './timeline/clients.ts';
import { keysOf } from './timeline/keys.ts';
import { historyFromOrigin, originOf, originText, violationFromOrigin } from './timeline/origin.ts';
import { packTimeline } from './timeline/pack.ts';

interface JudgedHistory {
  history: History;
  /** It gives the advice and the terms. */
  judge?: Judge;
}

export interface ReportedRun extends JudgedHistory {
  record: RunRecord;
  /** In a comparison: `Before` or `After`. */
  side?: string;
}

export interface ReportedFile extends JudgedHistory {
  file: string;
  judgement: Judgement;
  /** The arguments of `fencepost` that check it again, and the words that start Fencepost. */
  command?: string[];
  launcher?: string[];
  /** Only a log of who led when has them. Its times are shown as dates. */
  terms?: Terms;
}

export type ReportedHistory = ReportedRun | ReportedFile;

export interface PackedSection {
  section: Section;
  legend: Legend;
  columns: string;
  texts: string;
}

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
    provenance: [],
    again: command && againOf({ command, launcher }),
  };
}

function headingOfRun({ record, side }: ReportedRun) {
  const assessment = assessRun(record);
  return {
    ...assessment,
    reasons: sentencesOf(assessment.reasons),
    guarantees: shownGuaranteesOf(record),
    title: `${side ? `${side}: ` : ''}${workloadOf(record)} on ${storeOf(record)}`,
    subtitle: [
      record.nemesis.used.length > 0 ? `Under ${record.nemesis.used.join(', ')}` : 'Without faults',
      count(record.clients, 'client'),
      `seed ${record.seed}`,
      `host ${record.host}`,
      `${record.startedAt.slice(0, 16).replace('T', ' ')} UTC`,
    ],
    caveats: caveatsOf(record),
    provenance: [...provenanceOf(record), ...needsOf(record)],
    again: againOf(record),
  };
}

function shownFaults(windows: readonly FaultWindow[], axis: Axis, { owners }: Clients): ShownFault[] {
  return windows.map(({ name, description, landed, targets = [], start, stop }) => {
    const [from, to] = [axis.mark(start), stop ? axis.mark(stop) : axis.whole.to];
    const clients = targets.filter((target) => owners.includes(target));
    return { name, description, landed, clients, from, to, healed: !!stop };
  });
}

/** A store may grant another TTL than was asked for, and clients may differ. */
function ttlOf({ keys }: Terms): string | undefined {
  const ttls = [...new Set(keys.flatMap(({ terms }) => terms.flatMap(({ ttl }) => ttl ?? [])))].sort((a, b) => a - b);
  return ttls.length === 0 ? undefined : [...new Set([ttls[0], ttls.at(-1)!].map(duration))].join(' to ');
}

/** Everything that the page shows of one history, of which it may hold `allowance` operations. */
export async function sectionOf(reported: ReportedHistory, allowance: number): Promise<PackedSection> {
  const isRun = 'record' in reported;
  const judgement = isRun ? reported.record : reported.judgement;
  const { reasons, ...heading } = isRun ? headingOfRun(reported) : headingOfFile(reported);
  const { judge } = reported;
  const logged = isRun ? undefined : reported.terms;
  const origin = logged ? 0 : originOf(reported.history);
  const history = historyFromOrigin(reported.history, origin);
  const { operations } = history;
  const [axis, keys, windows] = [axisOf(history), keysOf(operations), faultWindows(history.marks)];
  const clients = clientsOf(operations, isRun ? reported.record.clients : undefined);
  const faults = shownFaults(windows, axis, clients);
  const terms = logged ?? (axis.timed ? judge?.terms?.(history) : undefined);
  // What a watch delivers goes to no server, so it says nothing of its speed.
  const calls = operations.filter(
    (one) => !clients.eventProcesses.has(one.process) && (judge?.timesStore?.(one) ?? true),
  );

  const named = new Set([...judgement.violations, ...judgement.findings].flatMap((found) => found.operations));
  const orders = judgement.order?.().values() ?? [];
  const timeline = await packTimeline({ operations, axis, clients, keys, named, orders, allowance });
  const chart = terms && chartOf(terms, keys, named);
  const episodes = judgement.episodes && gridOf(judgement.episodes, isRun ? reported.record.nemesis.onServers : []);
  const again = (violation: Partial<RunViolation>) => (isRun ? againOf(reported.record, violation) : heading.again);
  const source = { operations, windows, axis, judge, terms, isRun, episodes, again };
  const violations = byKind<Violation>(judgement.violations).flatMap((ofKind) =>
    ofKind.map((violation) => evidenceOf(violationFromOrigin(violation, origin), source, ofKind.length)),
  );
  // Two leases can outlast the last event, and the chart should show that they overlap.
  const { from, to } = axis.whole;
  const lastOverlap = (chart?.keys ?? [])
    .flatMap(({ overlaps }) => overlaps)
    .reduce((latest, overlap) => Math.max(latest, overlap.to), to);
  const section: Section = {
    ...heading,
    subtitle: [...heading.subtitle, ...(origin === 0 ? [] : [originText(origin)])].join(' · '),
    guarantees: heading.guarantees.map((result) => ({
      ...result,
      promise: judge?.advice?.[result.name]?.promise,
    })),
    remarks: judgement.remarks ?? [],
    timings: timingRows(judgement.timings).map(([name, median, worst, samples]) => ({
      name,
      median,
      worst,
      samples,
      meaning: judge?.timings?.[name]?.meaning,
    })),
    ttl: terms && ttlOf(terms),
    episodes,
    caveats: [
      ...reasons.map((reason) => `Inconclusive: ${reason.replace(/\.?$/, '.')}`),
      ...heading.caveats,
      ...history.warnings.map((warning) => `Warning: ${warning}`),
    ],
    violations: newFirst(violations),
    findings: judgement.findings.map(({ explanation, operations: involved }) => ({
      explanation,
      last: involved.at(-1),
    })),
    figures: logged?.counts.map(figureOf) ?? figuresOf({ operations, calls, axis, keys, faults, terms }),
    timed: axis.timed,
    whole: { from, to: Math.min(lastOverlap, to + 5 * (to - from)) },
    grain: axis.grain,
    sampled: timeline.sampled,
    faults,
    load: axis.timed && !logged ? loadOf(calls, axis.whole, faults) : undefined,
    omissions: [...timeline.omissions, ...(chart?.omissions ?? [])],
  };
  const legend: Legend = {
    clients: clients.names,
    owners: clients.owners,
    keys: keys.names,
    chart,
  };
  return { section, legend, columns: timeline.columns, texts: timeline.texts };
}
