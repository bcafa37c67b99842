import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { judges } from '../../runner/catalogue.ts';
import { scratch } from '../../testing/cli.ts';
import { compare } from '../compare/compare.ts';
import { publishBatch } from '../publish.ts';
import { printable } from '../render/printable.ts';
import { expectToFit, needsChromium, open, phoneAtNight, printedText, textOf } from '../testing/browser.ts';
import { checked, dualOwnership } from '../testing/histories.ts';
import { reportOnFiles, reportOnRuns } from '../testing/reports.ts';
import { broken, hostile, savedRun, twoOwners } from '../testing/saved-runs.ts';
import { writeComparisonReport } from './write.ts';

beforeEach(needsChromium);

test('of 45 passes and four failures, every failure is listed and told', async () => {
  const runs = Array.from({ length: 49 }, (_, seed) =>
    seed % 12 === 5 ? broken([twoOwners], { seed }) : savedRun({ seed }),
  );
  const dir = scratch();
  await publishBatch({ dir, runs, unsupported: [], gaps: [], unseen: [] }, judges);
  const page = await open(join(dir, 'report.html'));
  await textOf(page, '.runs:not(.headlines)').toMatch(/seed 5 [^]*seed 17 [^]*seed 29 [^]*seed 41 /);
  await textOf(page, '.omission').toBe('Not listed: 45 more runs (45 passed).');
  await textOf(page, '.headlines').toContain('the worst of 4, in 4 runs');
});

test('under a dozen faults, every broken cell is in view beside the name of its row', async () => {
  const faults = 'partition pause kill client-pause client-cut lost-reply slow-reply latency connection-reset'.split(
    ' ',
  );
  faults.push('client-crash', 'clock-jump', 'slow-reply+client-crash');
  const runs = faults.map((fault) => broken([twoOwners], { nemesis: { used: [fault], requested: [] } }));
  const page = await open(await reportOnRuns(runs));
  for (const width of [1280, 800]) {
    await page.setViewportSize({ width, height: 900 });
    await page.locator(width === 800 ? '.matrix.wraps' : '.matrix:not(.wraps)').waitFor();
    const parts = page.locator('.matrix').locator('a.broken, [scope=row]');
    const boxes = await parts.evaluateAll((all) => all.map((one) => one.getBoundingClientRect().toJSON()));
    expect(boxes.filter(({ left, right }) => left >= 0 && right <= width && right - left > 50)).toHaveLength(13);
    await expectToFit(page);
  }
});

test('what went wrong names each library and fault, with the longest overlap first and only the options that were set', async () => {
  const ofLibrary = (library, ms, fault) =>
    broken([{ ...twoOwners, headline: `for ${ms} ms`, overlap: { ms, bounded: true }, faultsBefore: [fault] }], {
      library,
      settings: { usual: '1', typed: '2' },
      command: ['run', '--set', 'typed=2'],
    });
  const page = await open(await reportOnRuns([ofLibrary('a@1', 90, 'kill'), ofLibrary('b@2', 30_000, 'client-cut')]));
  await textOf(page, '.headlines').toMatch(
    /for 30000 ms[^]*library=b@2 typed=2 on .* under client-cut\n.*library=a@1 .* under kill/,
  );
  expect(await page.locator('main').innerText()).not.toContain('usual');
});

test('what went wrong names each file', async () => {
  const file = await checked(dualOwnership(), 'ownership');
  const page = await open(await reportOnFiles(['a.jsonl', hostile].map((name) => ({ ...file, file: name }))));
  await textOf(page, '.sources').toBe(`a.jsonl\n${printable(hostile)}`);
});

test('a comparison leads with what got worse, and reaches the story of it', async () => {
  const [before, after] = [savedRun({ library: 'lock@1' }), broken([twoOwners], { library: hostile })];
  const shown = ({ record }) => [{ record, history: dualOwnership() }];
  const comparison = compare({ runs: [before], gaps: [] }, { runs: [after], gaps: [] }, judges);
  const path = join(scratch(), 'report.html');
  await writeComparisonReport(path, comparison, shown(before), shown(after));
  const page = await open(path, '', phoneAtNight);
  await textOf(page, 'header').toMatch(/Worse\s+1 thing got worse/);
  await textOf(page, '.changes').toContain(printable(hostile));
  await expectToFit(page);
  expect(await printedText(page)).toMatch(/worse exclusive-grants\/two- ?owners came BEFORE not seen AFTER seen/);
  await page.locator('.headline').press('Enter');
  await textOf(page, 'h1').toMatch(/^After: /);
  await textOf(page, 'summary:focus').toContain('two owners held');
});
