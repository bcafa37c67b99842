import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../testing/cli.ts';
import { jobSummary } from './summary.ts';
import { fault } from '../testing/histories.ts';
import { hostile, hostileRun } from '../testing/saved-runs.ts';

/** What would end a fence, a cell or a line, start a heading, load an image or notify someone. */
const markup = `${hostile}\n\`\`\`\n# title | ![x](http://x.test) @someone`;

test('hostile text stays text in the job summary', async () => {
  const dir = scratch();
  const marks = fault(0, 2000, markup).map((event) => `${JSON.stringify(event)}\n`);
  writeFileSync(join(dir, 'history.jsonl'), marks.join(''));
  const { record } = hostileRun();
  const story = [{ time: 1e9, who: markup, text: markup }];
  const violation = { ...record.violations[0], headline: markup, explanation: markup, story };
  Object.assign(record, {
    server: markup,
    settings: { [markup]: markup },
    remarks: [markup],
    reasons: [markup],
    violations: [violation, { ...violation, accepted: markup }],
  });
  const unsupported = [{ workload: markup, guarantees: [markup] }];
  const summary = await jobSummary({
    dir: markup,
    runs: [{ record, dir }],
    unsupported,
    gaps: [markup],
    unseen: [markup],
  });
  expect(summary.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);

  const [before, fenced, after, ...rest] = summary.split(/^````$/m);
  expect(rest).toEqual([]);
  expect(fenced.match(/<img src=x/g)).toHaveLength(4);

  expect(after).toContain(String.raw`\<img src=x`);
  const unescaped = (before + after).replace(/\\./g, '');
  expect(unescaped).not.toMatch(/[<>[\]`&@]|http:/);
  expect(unescaped.match(/^#+ /gm)).toEqual(['## ', '### ']);
  expect(unescaped.match(/^\|.*/gm).map((row) => row.split('|').length - 2)).toEqual([3, 3, 3, 3]);
});
