import junit from 'junit-report-builder';
import { acceptanceOf, adviceOf, againOf, needsOf, reasonsBesideGuarantees, workloadOf } from './run-text.ts';
import { assessRun } from '../gate/gate.ts';
import { shownGuaranteesOf } from '../gate/matrix.ts';
import { type Reason, sentencesOf } from '../gate/reasons.ts';
import { printable } from './printable.ts';
import type { RunViolation, SavedRun } from '../store/run-record.ts';
import { storyText } from './story.ts';
import { statuses } from './wording.ts';

const violationsShown = 10;

// The package's types put the builder under `default`, but it is the module itself.
const builders = junit as unknown as typeof junit.default;

/** The builder escapes only the first `]]>` of a text, and a second would end the CDATA section. */
const cdata = (text: string): string => text.replaceAll(']]>', ']]\\u003e');

/** A test suite for each run, and in it a test case for each guarantee. Inconclusive is an error, so never green. */
export function junitXml(runs: readonly SavedRun[], gateReasons: readonly Reason[] = []): string {
  const builder = builders.newBuilder();
  for (const { record } of runs) {
    const name = printable([record.backend, workloadOf(record), record.nemesis.used.join(',') || 'none'].join('.'));
    const { gate, reasons } = assessRun(record);
    const again = (violation?: RunViolation) =>
      [`Again: ${againOf(record, violation)}`, ...needsOf(record)].map(printable).join('\n');
    const suite = builder.testSuite().name(name).timestamp(new Date(record.startedAt)).time(record.elapsedSeconds);
    suite.property('server', printable(record.server)).property('seed', String(record.seed));
    for (const { name: guarantee, status, reason } of shownGuaranteesOf(record)) {
      const testCase = suite.testCase().className(name).name(printable(guarantee));
      const why = printable([statuses[status].word, reason].filter(Boolean).join(': '));
      if (status === 'accepted') testCase.skipped().standardOutput('broken, and accepted');
      else if (status === 'broken') {
        const violations = record.violations.filter((one) => one.guarantee === guarantee && !one.accepted);
        const stories = violations
          .slice(0, violationsShown)
          .map((one) =>
            [...[one.explanation, ...acceptanceOf(one), ...adviceOf(one)].map(printable), ...storyText(one.story)].join(
              '\n',
            ),
          );
        testCase.failure(printable(violations[0]?.headline ?? why), printable(violations[0]?.anomaly ?? guarantee));
        testCase.stacktrace(cdata([...stories, again(violations.at(0))].join('\n\n')));
      } else if (status === 'inconclusive') testCase.error(why, status, cdata(again()));
      else if (status !== 'held') testCase.skipped().standardOutput(cdata(why));
    }
    if (gate === 'inconclusive' && reasonsBesideGuarantees(record).length > 0) {
      const why = printable(sentencesOf(reasons).join('; '));
      suite.testCase().className(name).name('the run itself').error(why, 'inconclusive', cdata(again()));
    }
  }
  for (const reason of sentencesOf(gateReasons))
    builder.testSuite().name('fencepost').testCase().name('complete').error(printable(reason));
  return builder.build();
}
