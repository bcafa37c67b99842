import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { historyOf } from '../../checker/history/pairing.ts';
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
import { call, checked, dualOwnership, historyFrom, twoLeaders, writes } from '../testing/histories.ts';
import { reportOn, reportOnFiles, reportOnRuns } from '../testing/reports.ts';
import { broken, hostile, savedRun, twoOwners } from '../testing/saved-runs.ts';

beforeEach(needsChromium);

const accepted = { ...twoOwners, accepted: `Redis does this ${hostile}` };

/** Six workloads under five faults. The last run breaks three guarantees, each twice. */
function suite() {
  const guarantees = ['exclusive-grants', 'rising-tokens', 'fenced-effects'];
  const runs = ['a', 'b', 'c', 'd', 'e', 'f'].flatMap((workload) =>
    ['partition', 'kill', 'pause', 'client-pause', 'slow-reply+client-crash'].map((fault) =>
      savedRun({
        workload,
        nemesis: { used: [fault], requested: [] },
        landed: Object.fromEntries(fault.split('+').map((single) => [single, 1])),
        guarantees: guarantees.map((name) => ({ name, status: 'held' })),
      }),
    ),
  );
  const { workload, nemesis, landed } = runs.pop().record;
  const violations = [...guarantees, ...guarantees].map((guarantee) => ({ ...twoOwners, guarantee }));
  const numbered = [...violations, ...violations].map((one, n) => ({ ...one, explanation: `This is number ${n}.` }));
  return [...runs, broken(numbered, { workload, nemesis, landed })];
}

test('a run whose violations are all accepted opens with the pass and its reason, alone or in a suite', async () => {
  for (const runs of [[broken([accepted])], [broken([accepted]), savedRun({ workload: 'other' })]]) {
    const page = await open(await reportOnRuns(runs), '', phoneAtNight);
    await textOf(page, '.verdict').toContain('Pass');
    await textOf(page, '.why-accepted').toContain(`exclusive-grants: Redis does this ${printable(hostile)}`);
    await isOnScreen(page.locator('.why-accepted')).toBe(true);
    expect(await page.locator('main .status.broken').filter({ hasText: 'broken' }).count()).toBe(0);
    await expectToFit(page);
  }
});

test('accepted violations do not make a pass of a run that was interrupted', async () => {
  const page = await open(await reportOnRuns([broken([accepted], { interrupted: true })]));
  await textOf(page, '.verdict').toContain('Inconclusive');
  await textOf(page, 'main').toMatch(/the gate did not pass[^]*the run was interrupted/);
});

test.for([{}, phoneAtNight])('a broken cell leads to its violation, and Back to the cell: %j', async (options) => {
  const page = await open(await reportOnRuns(suite()), '', { viewport: { width: 1280, height: 500 }, ...options });
  const cell = page.locator('.matrix').getByRole('link', { name: 'broken' }).last();
  await cell.focus();
  const scrollY = () => page.evaluate(() => window.scrollY);
  const before = await scrollY();
  expect(before).toBeGreaterThan(100);

  for (const back of [() => page.goBack(), () => page.getByRole('link', { name: 'All results' }).press('Enter')]) {
    await page.keyboard.press('Enter');
    await textOf(page, 'summary:focus').toContain('fenced-effects');
    await isOnScreen(page.locator('summary:focus')).toBe(true);
    await back();
    await eventually(() => page.locator('.matrix a:focus').count()).toBe(1);
    await eventually(scrollY).toBe(before);
  }
});

test('on a phone, every cell of a suite is in view and names its fault', async () => {
  const page = await open(await reportOnRuns(suite()), '', phoneAtNight);
  await expectToFit(page);
  const cells = await page
    .locator('td.cell')
    .evaluateAll((all) =>
      all.map((cell) => [cell.getBoundingClientRect().right, getComputedStyle(cell, '::before').content]),
    );
  expect(cells).toHaveLength(90);
  expect(Math.max(...cells.map(([right]) => right))).toBeLessThan(375);
  expect(cells[1][1]).toBe('"kill"');
});

test.for(['#run=29', ''])(
  'printed from a dark screen, the page "%s" is light and its PDF has every violation',
  async (fragment) => {
    const page = await open(await reportOnRuns(suite()), fragment, { colorScheme: 'dark' });
    await page.locator('h1').waitFor();
    const look = () => ({
      open: document.querySelectorAll('.violation[open] .story').length,
      text: getComputedStyle(document.body).color,
    });
    const onScreen = await page.evaluate(look);
    // This listener comes after the page's own, so it sees what goes to the printer.
    await page.evaluate(`addEventListener('beforeprint', () => (window.printed = (${look.toString()})()))`);
    const text = await printedText(page);
    expect(new Set(text.match(/This is number \d+/g)).size).toBe(12);
    expect(text.match(/run it again/gi)).toHaveLength(12);
    expect(await page.evaluate('window.printed')).toEqual({ open: 12, text: 'rgb(23, 27, 34)' });
    await eventually(() => page.evaluate(look)).toEqual(onScreen);
  },
);

/** The characters of each element that no ancestor clips. */
const visibleTexts = (locator) =>
  locator.evaluateAll((elements) =>
    elements.map((element) => {
      const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      let text = '';
      while (walker.nextNode()) {
        const node = walker.currentNode;
        const edge = Math.min(...[element, node.parentElement].map((box) => box.getBoundingClientRect().right));
        for (let at = 0; at < node.length; at++) {
          const range = new Range();
          range.setStart(node, at);
          range.setEnd(node, at + 1);
          if (range.getBoundingClientRect().right <= edge + 1) text += node.data[at];
        }
      }
      return text;
    }),
  );

test.for(['', '/and/then/the/same/long/ending'])('long keys and owners can be told apart: NAME%s', async (ending) => {
  const long = (n) => `production/eu-west-1/billing/scheduler-${n}${ending}`;
  const acquire = (at, n, key) => call(at, at + 5, n, 'acquire', long(key), { owner: long(n), ttlMs: 3000 });
  const history = historyFrom(acquire(0, 1, 1), acquire(10, 3, 2), acquire(1000, 2, 1));
  const page = await open(await reportOn(history, 'ownership'), '', phoneAtNight);
  await page.getByRole('application', { name: 'Owners' }).waitFor();
  for (const names of [page.locator('.picture b'), page.locator('.lane-names').first().locator('div')]) {
    expect(await visibleTexts(names)).toEqual([expect.stringMatching(/^p.*-1/), expect.stringMatching(/^p.*-2/)]);
  }
  await expectToFit(page);
});

test('long values that differ at the end can be told apart in the picture', async () => {
  const long = (n) => `production/eu-west-1/billing/scheduler-${n}`;
  const history = historyFrom(
    call(0, 5, 1, 'write', 'k0', long(1)),
    call(10, 15, 2, 'write', 'k0', long(2)),
    call(20, 25, 3, 'read', 'k0', null, { value: long(1) }),
  );
  const page = await open(await reportOn(history), '', phoneAtNight);
  await expectToFit(page);
  const endings = (await visibleTexts(page.locator('.picture .caption'))).map((text) => text.slice(-3));
  expect(endings).toEqual(['-1"', '-2"', '-1"']);
});

test('an address that leads nowhere says so', async () => {
  const file = await reportOn(historyFrom(...writes(100)));
  const page = await open(file, '#op=85');
  await textOf(page, '[role=alert]').toContain('No call has the index 85');
  await page.getByRole('link', { name: 'Show call 84' }).press('Enter');
  await textOf(page, '.selection').toContain('write 42');
  expect(await page.getByRole('alert').count()).toBe(0);

  for (const [fragment, words] of [
    ['op=99999', 'No call has the index 99,999'],
    ['op=<img>', 'op=<img>, but that must be a whole number'],
    ['violation=0', 'this history has 0 violations'],
    ['run=7', 'this report has 1 run'],
  ]) {
    await page.evaluate((hash) => (location.hash = hash), fragment);
    await textOf(page, '[role=alert]').toContain(words);
    await isOnScreen(page.getByRole('alert')).toBe(true);
  }
});

test('times since 1970 count from the start of the history, whose date is given once', async () => {
  const start = Date.UTC(2026, 2, 4, 5, 6, 7) * 1e6;
  const events = [...writes(60), call(700, 704, 0, 'read', 'k0', null, { value: 0 })].flat();
  const page = await open(await reportOn(historyOf(events.map((event) => ({ ...event, time: start + event.time })))));
  await textOf(page, 'output').toBe('0.000 s to 0.704 s');
  await textOf(page, '.story').toContain('0.704 s');
  const text = await page.locator('main').innerText();
  expect(text.match(/2026-03-04 05:06:07/g)).toHaveLength(1);
  expect(text).not.toMatch(/\d{8}/);
});

test('files that could not be read are named, and keep the page from opening with a pass', async () => {
  const unread = [{ file: hostile, problem: 'line 3 is not JSON' }];
  const passing = await checked(dualOwnership(), 'ownership');
  passing.judgement = savedRun().record;
  for (const [files, title] of [
    [[passing], '1 of 2 files could not be read'],
    [[], 'The file could not be read'],
  ]) {
    const page = await open(await reportOnFiles(files, { unread }));
    await textOf(page, 'header').toContain(title);
    await textOf(page, '.verdict').toContain('Inconclusive');
    await textOf(page, '.runs li').toContain(`not read\n${printable(hostile)}\n\nline 3 is not JSON`);
  }
});

test('an election shows its terms, their overlap, the gap, the faults on a client and the timings', async () => {
  const page = await open(await reportOn(twoLeaders(hostile), 'election'), '', phoneAtNight);
  await textOf(page, '.picture').toMatch(/client-cut \(c0\)[^]*two leaders, 1 s[^]*c0\s+led[^]*c1\s+led/);
  await textOf(page, '.advice').toContain('WHAT TO DO');
  await textOf(page, '.timings').toMatch(/handover\s+500 ms[^]*resignation[^]*overlap\s+1 s measured once/);
  await textOf(page, '.lane-names').toBe(`${printable(hostile)}\nc0\nc1\nc2`);
  const chart = page.getByRole('application', { name: 'Terms' });
  for (const ink of ['ok', 'broken', 'info']) await eventually(() => pixelsOf(chart, ink)).toBeGreaterThan(0);

  // At 1.5 s only c0 is under a fault. Two rows of faults and the key's own lane lie above the clients' lanes.
  const tinted = await chart.evaluate((canvas) => {
    const { data } = canvas.getContext('2d').getImageData(Math.round(canvas.width / 4), 0, 1, canvas.height);
    return [62, 82, 102].map((y) => data[4 * y + 3] > 0);
  });
  expect(tinted).toEqual([true, false, false]);

  await page.getByText('1 overlap and 2 gaps').press('Enter');
  await textOf(page, '.overlaps-and-gaps').toMatch(
    /c0 and c1 both led \(cut-off-leader\)[^]*no leader, 4.000 s to 4.500 s/,
  );
  await page.locator('.overlaps-and-gaps button').first().press('Enter');
  await textOf(page, '.selection').toMatch(/campaign[^]*by c1/);
  await page.getByRole('button', { name: '4.000 s to 4.500 s' }).press('Enter');
  await textOf(page, '.controls output').toMatch(/^3\.50* s to 5\.0* s/);
  await expectToFit(page);
});

test('a log of who led when is drawn by its dates', async () => {
  const cwd = scratch();
  const rows = [
    'node,start,end',
    'web-1,2026-03-01 23:00:00,2026-03-02 01:00:40',
    'web-2,2026-03-02 01:00:00,2026-03-03 10:00:00',
  ];
  writeFileSync(join(cwd, 'log.csv'), rows.join('\n'));
  await fencepost('check log.csv --model election --report log.html'.split(' '), { cwd });
  const page = await open(join(cwd, 'log.html'), '', phoneAtNight);
  await textOf(page, '.story').toMatch(/2026-03-01 23:00:00[^]*2026-03-02 01:00:40/);
  await textOf(page, '.picture').toContain('two leaders, 40 s');
  await textOf(page, 'output').toMatch(/^2026-03-01 23:00:00.* to 2026-03-03 10:00:00/);
  await eventually(() => pixelsOf(page.getByRole('application', { name: 'Terms' }), 'broken')).toBeGreaterThan(0);
  await expectToFit(page);
});

test("the checker's own circle is drawn", async () => {
  const txn = (from, to, process, steps) => call(from, to, process, 'txn', null, steps);
  // Each of two transactions read what the other then overwrote.
  const history = historyFrom(
    txn(0, 10, 0, [
      ['r', 'x', null],
      ['w', 'y', 1],
    ]),
    txn(1, 11, 1, [
      ['r', 'y', null],
      ['w', 'x', 2],
    ]),
  );
  const page = await open(await reportOn(history, 'multi-register'));
  await textOf(page, '.cycle').toMatch(/process 0[^]*must come before/);
  expect(await page.locator('.cycle li').count()).toBe(2);
});

test('a circle is drawn edge by edge, and each operation leads to the timeline', async () => {
  const file = await checked(historyFrom(...writes(3)));
  const cycle = [0, 2, 4].map((from) => ({ from, to: (from + 2) % 6, reason: `because of ${from} ${hostile}` }));
  const story = cycle.map(({ from }) => ({ who: `c${from}`, text: 'wrote', operation: from }));
  file.judgement = broken([{ ...twoOwners, guarantee: 'linearizable', operations: [0, 2, 4], story, cycle }]).record;
  const page = await open(await reportOnFiles([file]), '', phoneAtNight);
  await textOf(page, '.cycle').toMatch(
    /c0 write 0\s+must come before the next: because of 0[^]*before the first: because of 4/,
  );
  await textOf(page, '.cycle').toContain(printable(hostile));
  await expectToFit(page);
  await page.locator('.cycle a').nth(1).press('Enter');
  await textOf(page, '.selection').toContain('write 1');
});
