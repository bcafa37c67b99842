import type { Judgement, Verdict } from '../../checker/judgement.ts';
import type { Comparison } from '../compare/comparison.ts';
import { assessRun, decideCheckGate, decideGate, type Gate, type RunAssessment } from '../gate/gate.ts';
import { matricesOf } from '../gate/matrix.ts';
import { sentencesOf } from '../gate/reasons.ts';
import { remarksOnRuns, unseenText } from '../render/run-text.ts';
import { capitalized, count, number, shareOf } from '../render/wording.ts';
import type { Batch, RunRecord } from '../store/run-record.ts';
import type { Overview, UnreadFile } from './content.ts';

const mostRemarks = 20;

type Tally = Record<Verdict | 'accepted' | 'unread', number>;

function tallyOf(results: readonly Pick<RunAssessment, 'verdict' | 'gate'>[]): Tally {
  const tally = { violation: 0, inconclusive: 0, accepted: 0, pass: 0, unread: 0 };
  for (const { verdict, gate } of results) tally[gate === 'pass' && verdict === 'violation' ? 'accepted' : gate]++;
  return tally;
}

function titleOf(tally: Tally, { verdict, reasons }: Gate, noun: string): string {
  const total = Object.values(tally).reduce((sum, runs) => sum + runs);
  const share = (part: number): string => shareOf(part, total, noun);
  if (tally.violation > 0)
    return `${share(tally.violation)} ${tally.accepted > 0 ? 'had a new violation' : 'broke a guarantee'}`;
  if (tally.unread > 0) return `${share(tally.unread)} could not be read`;
  if (tally.inconclusive > 0) return `${share(tally.inconclusive)} proved nothing`;
  if (verdict !== 'pass') return reasons.length === 1 ? sentencesOf(reasons)[0] : 'not everything was tested';
  return tally.accepted > 0 ? 'the gate passed: every violation is accepted' : `${share(total)} passed`;
}

function tallyText(tally: Tally, noun: Overview['noun']): string {
  const parts: [number, string][] = [
    [tally.pass, 'passed'],
    [tally.accepted, 'with only accepted violations'],
    [tally.violation, noun === 'run' ? 'with a new violation' : 'with a violation'],
    [tally.inconclusive, 'inconclusive'],
    [tally.unread, 'not read'],
  ];
  return parts.flatMap(([times, text]) => (times > 0 ? `${number(times)} ${text}` : [])).join(' · ');
}

function headingOf(tally: Tally, gate: Gate, noun: Overview['noun']) {
  return {
    noun,
    gate: gate.verdict,
    title: capitalized(titleOf(tally, gate, noun)),
    subtitle: tallyText(tally, noun),
    caveats: sentencesOf(gate.reasons).map((reason) => `Inconclusive: ${reason}.`),
  };
}

/** The front page of a batch, of whose runs the page has sections for those `shown`. */
export function overviewOfRuns(batch: Omit<Batch, 'dir'>, shown: readonly RunRecord[]): Overview {
  const { runs, unsupported, unseen, discarded = 0 } = batch;
  const records = runs.map(({ record }) => record);
  const tally = tallyOf(records.map(assessRun));
  tally.pass += discarded;
  const remarks = remarksOnRuns(records);
  const listed = tallyOf(shown.map(assessRun));
  const leftOut = { ...tally };
  for (const result of Object.keys(tally) as (keyof Tally)[]) leftOut[result] -= listed[result];
  const more = runs.length + discarded - shown.length;
  return {
    ...headingOf(tally, decideGate(batch), 'run'),
    unread: [],
    remarks: [...unseen.map(unseenText), ...remarks].slice(0, mostRemarks),
    matrices: shown.length + unsupported.length > 0 ? matricesOf(shown, unsupported) : [],
    omission: more > 0 ? `Not listed: ${count(more, 'more run')} (${tallyText(leftOut, 'run')}).` : undefined,
  };
}

export function overviewOfFiles(
  judgements: readonly Judgement[],
  unread: readonly UnreadFile[],
  required: readonly string[],
): Overview {
  const tally = { ...tallyOf(judgements.map(({ verdict }) => ({ verdict, gate: verdict }))), unread: unread.length };
  const heading = headingOf(tally, decideCheckGate(judgements, required, unread.length), 'file');
  return { ...heading, unread, remarks: [], matrices: [] };
}

export function overviewOfComparison(comparison: Comparison): Overview {
  const { verdict: gate, title, reasons } = comparison;
  const caveats = reasons.map((reason) => `Inconclusive: ${reason}.`);
  return { gate, title, subtitle: '', caveats, unread: [], remarks: [], noun: 'run', matrices: [], comparison };
}
