import type { EpisodeResult } from '../../checker/judgement.ts';
import { assessRun, didLand, flawsOf } from '../gate/gate.ts';
import { duration } from '../render/wording.ts';
import type { RunRecord, RunViolation } from '../store/run-record.ts';
import type { ComparedRow } from './comparison.ts';
import { changeOf } from './lengths.ts';

type Row = Omit<ComparedRow, 'workload'>;

const kindOf = ({ guarantee, anomaly }: RunViolation): string => `${guarantee}/${anomaly}`;

const faultsOf = ({ faults, faultsBefore }: RunViolation): string[] => faults ?? faultsBefore;

/** What an episode does, as a text that is the same from run to run. */
const planOf = ({ place, faults, variant }: EpisodeResult): string => JSON.stringify([place, faults, variant]);

/** A run that left episodes out must have played the very one that showed the violation. */
function played({ episodes }: RunRecord, shownIn: EpisodeResult | undefined): boolean {
  if (!episodes || !shownIn || episodes.run === episodes.planned) return true;
  return episodes.all.some((one) => planOf(one) === planOf(shownIn) && ['passed', 'broken'].includes(one.finalOutcome));
}

/** Whether one of these runs would have shown the violation: it is sound, judged that guarantee, and met those faults. */
function wouldShow(records: readonly RunRecord[], violation: RunViolation, source: RunRecord): boolean {
  const shownIn = source.episodes?.all.find(({ key }) => key === violation.key);
  return records.some((record) => {
    const status = assessRun(record).guarantees.find(({ name }) => name === violation.guarantee)?.status;
    const judged = status !== undefined && status !== 'inconclusive' && status !== 'unsupported';
    const met = faultsOf(violation).every((fault) => didLand(record, fault)) && played(record, shownIn);
    return judged && flawsOf(record).length === 0 && met;
  });
}

/** The worst that some violations of one kind show. */
function extremesOf(violations: readonly RunViolation[]) {
  const overlaps = violations.flatMap(({ overlap }) => overlap ?? []);
  const shortest = violations.flatMap(({ shortestFaultMs }) => shortestFaultMs ?? []);
  return {
    overlapMs: overlaps.length > 0 ? Math.max(...overlaps.map(({ ms }) => ms)) : undefined,
    bounded: overlaps.every(({ bounded }) => bounded),
    faultMs: shortest.length > 0 ? Math.min(...shortest) : undefined,
  };
}

function textOf(violations: readonly RunViolation[]): string {
  const { overlapMs, bounded, faultMs } = extremesOf(violations);
  const parts = [
    overlapMs === undefined ? 'seen' : bounded ? `overlap of ${duration(overlapMs * 1e6)}` : 'unbounded overlap',
    faultMs !== undefined && `after a fault of ${duration(faultMs * 1e6)}`,
  ];
  return parts.filter(Boolean).join(' ');
}

/** The length of an overlap that did not end by itself is only that of our fault, so it is not compared. */
function changeOfBoth(earlier: readonly RunViolation[], later: readonly RunViolation[]): Pick<Row, 'change' | 'note'> {
  const [before, after] = [extremesOf(earlier), extremesOf(later)];
  const measured = before.overlapMs !== undefined && after.overlapMs !== undefined;
  const lengths =
    measured && before.bounded && after.bounded ? changeOf(before.overlapMs, after.overlapMs, 'shorter') : 'same';
  const faults = changeOf(before.faultMs, after.faultMs, 'longer');
  const findings = [
    [measured && before.bounded && !after.bounded, 'worse', 'no longer ends by itself'],
    [lengths === 'worse', 'worse', 'lasts longer'],
    [faults === 'worse', 'worse', 'a shorter fault causes it'],
    [measured && !before.bounded && after.bounded, 'better', 'now ends by itself'],
    [lengths === 'better', 'better', 'ends sooner'],
    [faults === 'better', 'better', 'needs a longer fault'],
  ] as const;
  const [, change, note] = findings.find(([applies]) => applies) ?? [true, 'same', 'still there'];
  return { change, note };
}

/** A kind came or went only if the side without it had the chance to show it. */
export function compareKinds(before: readonly RunRecord[], after: readonly RunRecord[]): Row[] {
  const sides = [before, after].map((records) => records.flatMap(({ violations }) => violations));
  return [...new Set(sides.flat().map(kindOf))].map((subject): Row => {
    const [earlier, later] = sides.map((all) => all.filter((one) => kindOf(one) === subject));
    if (earlier.length > 0 && later.length > 0)
      return { subject, before: textOf(earlier), after: textOf(later), ...changeOfBoth(earlier, later) };
    const [seen, sources, others] = later.length > 0 ? [later, after, before] : [earlier, before, after];
    const tested = sources.some((source) =>
      source.violations.some((violation) => seen.includes(violation) && wouldShow(others, violation, source)),
    );
    const absent = tested ? 'not seen' : 'not tested';
    const row =
      later.length > 0 ? { before: absent, after: textOf(later) } : { before: textOf(earlier), after: absent };
    if (tested)
      return {
        subject,
        ...row,
        ...(later.length > 0 ? { change: 'worse', note: 'came' } : { change: 'better', note: 'went' }),
      };
    return { subject, ...row, change: 'unknown', note: `seen under ${faultsOf(seen[0]).join(', ') || 'no fault'}` };
  });
}
