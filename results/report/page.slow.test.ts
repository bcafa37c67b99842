import { readFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { historyOf } from '../../checker/history/pairing.ts';
import { junitXml } from '../render/junit.ts';
import { printable } from '../render/printable.ts';
import { eventually, needsChromium, open, pixelsOf, textOf } from '../testing/browser.ts';
import { call, checked, dualOwnership, fault, historyFrom, writes } from '../testing/histories.ts';
import { broken, hostile, hostileRun, savedRun, twoOwners } from '../testing/saved-runs.ts';
import { reportOn, reportOnFiles, reportOnRuns } from '../testing/reports.ts';

beforeEach(needsChromium);

const inView = (page) => eventually(async () => parseInt(await page.getByText('in view').innerText()));

const staleRead = () =>
  historyFrom(
    ...writes(100),
    fault(900, 1100, 'n1 was cut off'),
    call(1005, 1006, 3, 'read', 'k0', null, { value: 96 }),
  );

test('the timeline zooms and pans by button, key, wheel and drag', async () => {
  const page = await open(await reportOn(historyFrom(...writes(101))));
  const canvas = page.getByRole('application');
  await inView(page).toBe(101);
  await page.getByRole('button', { name: 'Zoom in' }).click();
  await textOf(page, 'output').toBe('0.251 s to 0.753 s');
  await inView(page).toBe(51);
  await canvas.press('ArrowRight');
  await textOf(page, 'output').toBe('0.351 s to 0.853 s');

  const box = await canvas.boundingBox();
  await canvas.hover({ position: { x: 5, y: 5 } });
  await page.mouse.down();
  await page.mouse.move(box.x + box.width, box.y + 5);
  await page.mouse.up();
  await textOf(page, 'output').toBe('0.000 s to 0.502 s');

  await canvas.press('0');
  await inView(page).toBe(101);
  await canvas.hover();
  await page.keyboard.down('Control');
  await page.mouse.wheel(0, -100);
  await inView(page).toBeLessThan(53);
});

test('filters narrow the picture and the table', async () => {
  const unknown = call(2000, 2500, 1, 'write', 'k1', 'lost', { type: 'info', error: 'timed out' });
  const page = await open(await reportOn(historyFrom(...writes(60), unknown)));
  const canvas = page.getByRole('application');
  await eventually(() => pixelsOf(canvas, 'info')).toBeGreaterThan(0);
  await page.getByLabel('Key', { exact: true }).selectOption({ label: 'k0' });
  await inView(page).toBe(30);
  await eventually(() => pixelsOf(canvas, 'info')).toBe(0);
  await page.getByLabel('Client', { exact: true }).selectOption({ label: 'process 1' });
  await inView(page).toBe(10);
  await page.getByLabel('Key', { exact: true }).selectOption({ label: 'all' });
  await page.getByLabel('Outcome').selectOption({ label: 'unknown' });
  await textOf(page, '.operations code').toBe('write "lost" → unknown: timed out');
});

test('a link leads to its operation, whose details show on hover', async () => {
  const page = await open(await reportOn(historyFrom(...writes(100))), '#op=84');
  await textOf(page, '.selection').toMatch(/write 42[^]*Key k0, by process 0[^]*0\.420000 s, took 4 ms[^]*line 85/);
  const canvas = page.getByRole('application');
  const { width } = await canvas.boundingBox();
  await canvas.hover({ position: { x: width / 2, y: 14 } });
  await textOf(page, '[role=tooltip]').toContain('write 42');
  await canvas.click({ position: { x: width / 2 + width / 16, y: 42 } });
  await eventually(() => page.url()).toMatch(/#run=0&op=86$/);
  await page.getByRole('button', { name: 'Only this key' }).click();
  await eventually(async () => (await page.locator('.operations').innerText()).includes('k0')).toBe(false);
});

test('a CAS violation comes first, with its fault, and the keyboard follows it into the timeline', async () => {
  const page = await open(await reportOn(staleRead()));
  await textOf(page, '.verdict').toContain('Violation');
  await textOf(page, '.violation').toMatch(/n1 was cut off[^]*read → 96[^]*IN PRODUCTION[^]*WHAT TO DO/);
  await textOf(page, '.picture .impossible').toContain('✗ read → 96');
  expect(await page.locator('.picture .row').count()).toBeLessThan(6);
  await inView(page).toBe(101);
  await page.getByRole('link', { name: 'Show in the timeline' }).press('Enter');
  await textOf(page, '[aria-current=true]').toMatch(/read → 96.*in a violation/);
  await inView(page).toBeLessThan(20);
  await eventually(() => pixelsOf(page.getByRole('application'), 'broken')).toBeGreaterThan(0);
});

test("the checker's order is listed and drawn", async () => {
  const history = historyFrom(
    call(0, 100, 0, 'write', 'k', 2),
    call(10, 20, 1, 'write', 'k', 1),
    call(30, 40, 1, 'read', 'k', null, { value: 1 }),
    call(110, 120, 1, 'read', 'k', null, { value: 2 }),
  );
  const file = await checked(history);
  const page = await open(await reportOnFiles([file]));
  await page.getByLabel("In the checker's order").check();
  await eventually(() => page.locator('.operations code').allInnerTexts()).toEqual([
    'write 1',
    'read → 1',
    'write 2',
    'read → 2',
  ]);
  await eventually(() => pixelsOf(page.getByRole('application'), 'text')).toBeGreaterThan(60);
});

test('the charts follow the system into the dark', async () => {
  const page = await open(await reportOn(dualOwnership(), 'ownership'));
  const owners = page.getByRole('application', { name: 'Owners' });
  const card = () => page.locator('.violation').evaluate((element) => getComputedStyle(element).backgroundColor);
  await eventually(() => pixelsOf(owners, 'broken')).toBeGreaterThan(0);
  const light = await card();
  await page.emulateMedia({ colorScheme: 'dark' });
  await eventually(card).not.toBe(light);
  await eventually(() => pixelsOf(owners, 'broken')).toBeGreaterThan(0);
});

test("a violation of a user's own judge shows without advice or times", async () => {
  const history = historyOf(
    writes(3)
      .flat()
      .map((event) => ({ ...event, time: undefined })),
  );
  const violation = { ...twoOwners, guarantee: 'my-rule', operations: [2], story: [{ who: 'me', text: 'saw it' }] };
  const { record: judgement } = broken([violation, { ...violation, operations: [], story: [] }]);
  const page = await open(await reportOnFiles([{ file: 'mine', history, judgement }]));
  await textOf(page, '.violation').toMatch(/two owners held[^]*me saw it[^]*write 1/);
  await textOf(page, 'output').toBe('event 0 to event 5');
  await page.locator('summary').nth(1).click();
  await eventually(() => page.locator('.explanation').count()).toBe(2);
  expect(await page.locator('.advice').count()).toBe(0);
});

test('an empty history is inconclusive, and says why', async () => {
  const page = await open(await reportOn(historyOf([])));
  await textOf(page, '.caveat').toBe('Inconclusive: the history is empty.');
  await textOf(page, '.verdict').toContain('Inconclusive');
});

test('several backends get a table each, with what is not supported', async () => {
  const runs = [savedRun({ server: 'etcd 3.6' }), broken([twoOwners])];
  const page = await open(
    await reportOnRuns(runs, { unsupported: [{ workload: 'watch', guarantees: ['ordered-changes'] }] }),
  );
  await textOf(page, 'h1').toBe('1 of 2 runs broke a guarantee');
  await textOf(page, '.matrix').toMatch(/exclusive-grants\s+✓ held[^]*ordered-changes\s+– not supported/);
  await page.locator('.matrix').getByRole('link', { name: 'broken' }).click();
  await textOf(page, 'h1').toBe('ownership on Redis 7.0.15, 3 nodes');
});

test('a new violation comes before an accepted one, which gives its reason', async () => {
  const violations = [
    { ...twoOwners, accepted: 'Redis does this' },
    { ...twoOwners, guarantee: 'rising-tokens' },
  ];
  const runs = [broken(violations), savedRun({ workload: 'other' })];
  const page = await open(await reportOnRuns(runs));
  await page.locator('.matrix').getByRole('link', { name: 'accepted' }).click();
  await textOf(page, '.violation').toMatch(/new\s+rising-tokens/);
  expect(await page.locator('.violation').last().innerText()).toMatch(/accepted[^]*Accepted: Redis does this/);
});

test('runs that passed are no pass while a shard is missing', async () => {
  const batch = { gaps: ['shard 2 of 2 is missing'], discarded: 3 };
  const page = await open(await reportOnRuns([savedRun()], batch));
  await textOf(page, '.verdict').toContain('Inconclusive');
  await textOf(page, 'main').toMatch(/shard 2 of 2 is missing[^]*3 more runs/);
});

test('hostile text stays text in the page, in its fallback and in the XML', async () => {
  const history = dualOwnership([hostile, `${hostile}2`, hostile, hostile]);
  history.operations.push({
    ...history.operations[1],
    call: 9,
    return: 10,
    calledAt: 5e9,
    returnedAt: 6e9,
    outcome: 'fail',
    error: hostile,
    process: hostile,
  });
  const { judgement } = await checked(history, 'ownership');
  const { record, dir } = hostileRun();
  const run = { dir, record: { ...record, violations: [...judgement.violations, ...record.violations] } };
  const file = await reportOnRuns([run], { history });
  expect(readFileSync(file, 'utf8')).not.toContain('<img src=x');

  const page = await open(file, '#op=9');
  for (const part of ['h1', '.story', '.picture', '.findings', '.lane-names', '.selection code', 'select']) {
    await textOf(page, part).toContain(printable(hostile));
  }
  await textOf(page, '.again').toContain('</script><img src=x');
  expect(await page.locator('img').count()).toBe(0);
  await textOf(await open(file, '', { javaScriptEnabled: false }), 'pre').toContain(printable(hostile));

  const failure = await page.evaluate(
    (xml) => {
      const element = new DOMParser().parseFromString(xml, 'text/xml').querySelector('failure');
      return { message: element.getAttribute('message'), children: element.children.length };
    },
    junitXml([hostileRun()]),
  );
  expect(failure).toEqual({ message: printable(hostile), children: 0 });
});
