import { clientName } from '../../checker/history/client-name.ts';
import type { FaultWindow } from '../../checker/history/fault-windows.ts';
import type { Operation } from '../../checker/history/history.ts';
import type { Advice, Judge, Violation } from '../../checker/judgement.ts';
import type { Terms } from '../../checker/terms.ts';
import { acceptanceOf } from '../render/run-text.ts';
import { faultsDuring, storyOf } from '../render/story.ts';
import type { RunViolation } from '../store/run-record.ts';
import { pictureOf } from './charts/picture.ts';
import type { EpisodeGrid, Evidence } from './content.ts';
import { type Axis, rowOf } from './timeline/axis.ts';
import { operationText } from './timeline/operation-text.ts';

export interface EvidenceSource {
  operations: readonly Operation[];
  windows: readonly FaultWindow[];
  axis: Axis;
  judge?: Judge;
  terms?: Terms;
  isRun: boolean;
  episodes?: EpisodeGrid;
  /** The line that runs a violation's own command or, without one, that repeats the whole history. */
  again(violation: Partial<RunViolation>): string | undefined;
}

/** What the judge says of this case, completed by what it says of the anomaly and of the guarantee. */
export function adviceFor(
  judge: Judge | undefined,
  { guarantee, anomaly, advice }: Pick<Violation, 'guarantee' | 'anomaly' | 'advice'>,
): Advice | undefined {
  const ofGuarantee = judge?.advice?.[guarantee];
  if (!ofGuarantee) return undefined;
  const { anomalies, ...general } = ofGuarantee;
  return { ...general, ...anomalies?.[anomaly], ...advice };
}

function cycleOf({ cycle }: Violation, operations: readonly Operation[], story: Evidence['story']): Evidence['cycle'] {
  return cycle?.flatMap(({ from, reason }) => {
    const operation = operations.find(({ call }) => call === from);
    const line = story.findLast((other) => other.operation === from);
    if (!operation) return [];
    return {
      operation: from,
      who: line?.who || clientName(operation),
      text: operationText(operation),
      step: line?.step,
      reason,
    };
  });
}

function whenOf({ time, overlap, story }: Violation): Evidence['when'] {
  const from = time ?? story.at(-1)?.time;
  return from === undefined ? undefined : { from, to: from + (overlap?.ms ?? 0) * 1e6 };
}

/** One violation as the page shows it: in words, as a picture, and with advice. The judge `listed` so many of its kind. */
export function evidenceOf(
  violation: Violation & Partial<RunViolation>,
  source: EvidenceSource,
  listed: number,
): Evidence {
  const { guarantee, anomaly, headline, explanation, accepted } = violation;
  const calls = [...new Set(violation.operations)];
  // A history that was cut short may lack some of them.
  const operations = calls.flatMap((call) => {
    const operation = source.operations[rowOf(source.operations, call)];
    return operation?.call === call ? operation : [];
  });
  const faults = faultsDuring(violation, source.windows);
  const { story, picture } = pictureOf(
    { operations, terms: source.terms, faults, story: storyOf(violation, source.windows) },
    source.axis,
  );
  const episode = source.episodes?.all.findIndex(({ key }) => key === violation.key) ?? -1;
  return {
    guarantee,
    anomaly,
    kind: `${guarantee}/${anomaly}`,
    headline,
    when: whenOf(violation),
    faults: violation.faults ?? violation.faultsBefore,
    overlap: violation.overlap,
    shortestFaultMs: violation.shortestFaultMs,
    total: violation.episodes ?? violation.total ?? listed,
    episode: episode >= 0 ? episode : undefined,
    again: source.again(violation),
    explanation: [explanation, ...(accepted === undefined ? acceptanceOf(violation) : [])].join(' '),
    advice: adviceFor(source.judge, violation),
    status: source.isRun ? (accepted === undefined ? 'new' : 'accepted') : undefined,
    accepted,
    operations: calls,
    story,
    picture,
    cycle: cycleOf(violation, operations, story),
  };
}
