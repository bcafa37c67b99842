import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { bounds, episode, fault, message, script, term } from '../../checker/guarantees/election/testing/script.ts';
import { fencepost, scratch } from '../../testing/cli.ts';
import { printable } from '../render/printable.ts';
import {
  eventually,
  expectToFit,
  isOnScreen,
  needsChromium,
  open,
  phoneAtNight,
  pixelsOf,
  printedText,
  textOf,
} from '../testing/browser.ts';
import { checked, twoLeaders } from '../testing/histories.ts';
import { reportOn, reportOnRuns } from '../testing/reports.ts';
import { hostile, savedRun } from '../testing/saved-runs.ts';

beforeEach(needsChromium);

const at = (seconds) => new Date(Date.UTC(2026, 2, 1) + seconds * 1000).toISOString();

async function pageOfLog(rows, moreColumns = '') {
  const cwd = scratch();
  const lines = rows.map(([key, node, start, end, ...more]) => [key, node, at(start), at(end), ...more].join());
  writeFileSync(join(cwd, 'log.csv'), [`key,node,start,end${moreColumns}`, ...lines].join('\n'));
  await fencepost('check log.csv --model election --report log.html'.split(' '), { cwd });
  return open(join(cwd, 'log.html'));
}

test("a log's overlaps come worst first, each at its own time, with their true number, on paper too", async () => {
  // On each of 14 keys, two of 28 pods overlap at 01:00. On the eighth they do so for 15 minutes.
  const keys = Array.from({ length: 14 }, (_, n) => [
    [`key-${n}`, `pod-${2 * n}`, 0, 3600 + (n === 7 ? 900 : 2 + n)],
    [`key-${n}`, `pod-${2 * n + 1}`, 3600, 9000],
  ]);
  const page = await pageOfLog(keys.flat());
  await textOf(page, '.violations > h2').toMatch(/^14 violations/);
  await textOf(page, '.violation summary').toMatch(/"key-7" for 15 min[^]*2026-03-01 01:00:00Z to 01:15:00Z$/);
  await textOf(page, '.overlaps-and-gaps summary').toBe('14 overlaps');
  const text = await printedText(page);
  expect(text.match(/both led \(two-leaders\), 2026-03-01 01:00:00/g)).toHaveLength(14);
  expect(text).toContain('14 overlaps key-7: pod-14 and pod-15');
});

test('each of many pods has its own name on its terms', async () => {
  const page = await pageOfLog(Array.from({ length: 50 }, (_, n) => ['k', `pod-${n}`, 100 * n, 100 * n + 90]));
  const named = () => page.locator('.operations td:nth-child(4)').allInnerTexts();
  await eventually(named).toEqual(Array.from({ length: 12 }, (_, n) => `pod-${n}`));
  expect(await page.locator('.lane-names').last().innerText()).toBe('50 clients');
  await page.getByLabel('Client', { exact: true }).selectOption({ label: 'pod-41' });
  await eventually(named).toEqual(['pod-41']);
});

test('the worst violation and the timings are on the first two screens of a phone, with their meaning and the TTL', async () => {
  const page = await open(await reportOn(twoLeaders(), 'election'), '', phoneAtNight);
  await isOnScreen(page.locator('.headline').first()).toBe(true);
  const timings = page.locator('section:has(> .timings)');
  expect(await timings.innerText()).toMatch(/with a TTL of 1 s[^]*handover 500 ms[^]*resignation to the next win/);
  const { y, height } = await timings.boundingBox();
  expect(y + height).toBeLessThan(2 * 700);
});

/** Three episodes side by side, and one that looks into e2. In e2 the victim leads on while it is cut off, and in e3 the fault never lands. */
function episodes() {
  const place = { phase: 'leading', number: 2 };
  return script(
    episode('e1', 0, 3000, { purpose: 'learn' }),
    term('c0', 100, { key: 'e1', yes: [500], resign: 600 }),
    term('c1', 700, { key: 'e1', asked: 200, yes: [800], resign: 900 }),
    episode('e2', 500, 4000, { victim: 'c3', faults: ['client-cut'], place, variant: hostile }),
    term('c3', 600, { key: 'e2', yes: [700, 2800], no: 2900 }),
    message('sent', 'c3', 890, { key: 'e2', ...place, words: hostile }),
    fault('client-cut', 'c3', 900, 3500),
    term('c4', 2000, { key: 'e2', asked: 650, yes: [2100, 3000], resign: 3100 }),
    episode('e3', 600, 3000, { victim: 'c6', faults: ['slow-reply'], place }),
    episode('e4', 5000, 6000, { victim: 'c9', purpose: 'shorten', of: 'e2' }),
    term('c9', 5100, { key: 'e4', yes: [5200], resign: 5300 }),
    term('c6', 700, { key: 'e3', yes: [800], resign: 1500 }),
    fault('slow-reply', 'c6', 1000, 1200, false),
  );
}

test.for([{}, phoneAtNight])(
  'a cell of the grid opens its episode, with only its clients and faults: %j',
  async (options) => {
    const history = episodes();
    for (const operation of history.operations) operation.client = operation.input?.client ?? 'runner';
    const { judgement } = await checked(history, 'election');
    const violations = judgement.violations.map((one) => ({ ...one, command: ['run', '--scenario', 'e2.yaml'] }));
    const run = savedRun({ ...judgement, violations, model: 'election' });
    const page = await open(await reportOnRuns([run], { history }), '', options);
    await textOf(page, '.violation .again').toContain('--scenario e2.yaml');
    await textOf(page, '.episodes').toContain(`2nd request ${printable(hostile)}`);
    await textOf(page, '.episode-summary').toMatch(/^Episode e2[^]*one-leader[^]*e4: .* shorter fault: passed/);
    await expectToFit(page);

    const cells = page.locator('.episodes a');
    expect(await cells.allInnerTexts()).toEqual(['✗', '○', '✓']);
    expect(await page.locator('.episodes a[tabindex="0"]').count()).toBe(1);
    await cells.first().press('ArrowRight');
    await page.keyboard.press('Enter');
    await textOf(page, '.episode-summary').toMatch(
      /^Episode e3: slow-reply at the 2nd request while leading[^]*c6 met/,
    );
    await isOnScreen(page.locator('.episode-summary')).toBe(true);
    await textOf(page, 'output').toBe('0.60 s to 3.00 s');
    expect(
      await page.locator('section:has(.episode-summary) :is(.track, .of-fault)').allInnerTexts(),
    ).not.toContainEqual(expect.stringMatching(/c[0-4]/));

    await page.goBack();
    await textOf(page, '.episodes a:focus').toBe('○');
    await page.keyboard.press('ArrowDown');
    await textOf(page, '.episodes a:focus').toBe('✓');
    expect(await printedText(page)).toMatch(/2 of 3 planned episodes ran, and 1 broke.*While leading 2nd request.*✗ ○/);
  },
);

test('a semaphore is drawn with its count of holders against the limit', async () => {
  const holders = ['c0', 'c1', 'c2'].map((client, n) => term(client, 100 + 300 * n, { yes: [1500], resign: 1600 }));
  const history = script(bounds({ recoveryMs: 2000, permits: 2 }), ...holders);
  const page = await open(await reportOn(history, 'election'), '', phoneAtNight);
  await textOf(page, '.picture').toMatch(/more than 2 holders, [^]*c0[^]*c1[^]*c2/);
  await textOf(page, '.lane-names').toBe('k\nholders\nc0\nc1\nc2');
  await textOf(page, '.toolbar:has(.limit)').toContain('the limit of 2 holders');
  const chart = page.getByRole('application', { name: 'Terms' });
  await eventually(() => pixelsOf(chart, 'fail')).toBeGreaterThan(0);
  const { width } = await chart.boundingBox();
  await chart.hover({ position: { x: width / 3, y: 50 } });
  await textOf(page, '[role=tooltip]').toMatch(/^2 holders from 0.400 s to 0.700 s/);
  await expectToFit(page);
});

test('readers are drawn apart from the writer that overlaps one', async () => {
  const page = await pageOfLog(
    [
      ['k', 'a', 0, 100, 'read'],
      ['k', 'b', 30, 140, 'read'],
      ['k', 'c', 120, 200, 'write'],
    ],
    ',mode',
  );
  await textOf(page, '.picture').toMatch(/a writer not alone, 20 s[^]*b\s+held it to read[^]*c\s+held it to write/);
  await textOf(page, '.overlaps-and-gaps summary').toBe('1 overlap');
});
