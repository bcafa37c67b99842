import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../testing/cli.ts';
import { eventually, needsChromium, open, pixelsOf, textOf } from '../testing/browser.ts';
import { call } from '../testing/histories.ts';

beforeEach(needsChromium);

/** Runs the command, and gives its first line of JSON with the page that it wrote. */
async function run(flags) {
  const out = scratch();
  const { stdout } = await fencepost(['run', ...flags.split(' '), '--out', out, '--json']);
  return { ...jsonLines(stdout)[0], report: join(out, 'latest', 'report.html') };
}

test('a pass shows what it rests on, its owners, and how it recovered from each fault', async () => {
  const { report, operations, faults } = await run('--workload ownership --nemesis partition --duration 10 --seed 1');
  const page = await open(report);
  await textOf(page, '.verdict').toContain('Pass');
  const total = (operations.ok + operations.fail + operations.info).toLocaleString('en-US');
  await textOf(page, '.figures').toMatch(
    new RegExp(`^${total}\\s+operations[^]*contended[^]*takeovers?\\s[^]*${faults}\\s+faults? landed`),
  );
  await textOf(page, '.footnote').toContain('lease logic ran');
  await eventually(() => page.locator('.recoveries tbody tr').count()).toBe(faults);
  await eventually(() => page.locator('.uplot canvas').count()).toBe(2);

  const owners = page.getByRole('application', { name: 'Owners' });
  await eventually(() => pixelsOf(owners, 'ok')).toBeGreaterThan(0);
  expect(await pixelsOf(owners, 'broken')).toBe(0);
});

test('a stale read shows with the partition that caused it', async () => {
  const { report, violations } = await run(
    '--workload cas --set reads=serializable --nemesis partition --duration 5 --seed 1',
  );
  const page = await open(report);
  await textOf(page, '.violation').toContain(violations[0].explanation);
  await textOf(page, '.again').toContain('--set reads=serializable');
  await page.locator('.picture .row').first().click();
  await textOf(page, '.selection').toContain(`Call index ${violations[0].operations[0]},`);
});

test('a shrunk protocol failure shows who did what, and what it was shrunk from', async () => {
  const { dir, violations } = await run('--workload assignment --bug no-heartbeat --runs 200 --seed 1');
  const page = await open(join(dir, 'report.html'));
  await textOf(page, '.chips li').toContain('broken');
  await textOf(page, '.violation').toContain(violations[0].explanation);
  await textOf(page, '.advice').toContain('Schedule the heartbeat');
  await textOf(page, '.again').toContain('--bug no-heartbeat');
  await textOf(page, '.provenance').toMatch(/no-heartbeat was put in on purpose.*Shrunk from \d+ faults/);
  await textOf(page, '.picture .row b').toMatch(/^c\d$/);

  const inView = async () => parseInt((await page.getByText('in view').innerText()).replaceAll(',', ''));
  const all = await inView();
  await page.getByRole('button', { name: 'Zoom in' }).click();
  await eventually(inView).toBeLessThan(all);
  await page.locator('.picture .row').first().click();
  await textOf(page, '.selection').toContain(`Call index ${violations[0].operations[0]},`);
  await page.getByRole('button', { name: 'Show all' }).click();
  await eventually(inView).toBe(all);
  await page.getByRole('button', { name: 'Only this key' }).click();
  await eventually(inView).toBeLessThan(all);
});

test('a shrunk run keeps its accepted violation beside the new one, and the partition that caused them', async () => {
  const known = join(scratch(), 'known.yaml');
  writeFileSync(known, 'accept: [{workload: ownership, fault: partition, guarantee: rising-tokens, reason: We know.}]');
  const flags = '--workload ownership --nemesis partition --set store=async-failover --duration 4 --seed 1';
  const page = await open((await run(`${flags} --expect ${known}`)).report);
  await textOf(page, '.provenance').toContain('Shrunk from');
  await textOf(page, '.violation.new .of-fault').toContain('was cut off');
  await textOf(page, '.violation.accepted').toMatch(/rising-tokens[^]*Accepted: We know./);
  await textOf(page, '.figures').toMatch(/1\s+fault landed\s+partition ×1/);
  expect(await page.locator('main').innerText()).not.toMatch(/never landed|not seen this time/);
});

test('a protocol that passes says under which rules, and with whose leases', async () => {
  const pageOf = async (workload) => open((await run(`--workload ${workload} --nemesis kill --seed 1`)).report);
  await textOf(await pageOf('assignment'), '.remarks').toMatch(
    /Fencepost's model[^]*none of the adapter's lease logic[^]*corrected rules ran/,
  );
  await textOf(await pageOf('standby-lock'), '.provenance').toContain('lease logic ran');
});

test('the report of a check gives the command that repeats it', async () => {
  const cwd = scratch();
  const events = call(0, 1, 0, 'read', 'k', null, { value: 2 });
  writeFileSync(join(cwd, 'my history.json'), JSON.stringify(events));
  await fencepost(['check', 'my history.json', '--initial', '1', '--report', 'report.html'], { cwd });
  await textOf(await open(join(cwd, 'report.html')), '.again code').toMatch(
    /fencepost\S* check 'my history.json' --initial 1$/,
  );
});

test('an inconclusive run says why, and calls nothing held', async () => {
  const page = await open((await run('--workload cas --nemesis lost-reply --duration 0.01 --seed 1')).report);
  await textOf(page, '.caveat').toContain('lost-reply never landed');
  await textOf(page, '.guarantees .status').toContain('inconclusive');
});

test('a cell of a suite leads to its run, and back', async () => {
  const page = await open((await run('--nemesis partition,kill --duration 3 --seed 1')).report);
  await page.getByRole('row', { name: 'exclusive-grants' }).getByRole('link').last().click();
  await textOf(page, 'header').toMatch(/ownership on[^]*Under kill/);
  await page.getByRole('application', { name: 'Owners' }).waitFor();
  await page.getByRole('link', { name: 'All results' }).click();
  await textOf(page, 'h1').toMatch(/\d+ runs/);
});

test('two owners show in the picture and in the chart', async () => {
  const result = await run('--workload ownership --set store=async-failover --nemesis partition --duration 4 --seed 1');
  const page = await open(result.report);
  await textOf(page, '.violation h2').toContain('two owners held');
  await textOf(page, '.picture').toMatch(/two owners, \d[^]*certainly held it[^]*certainly held it/);

  await page.getByRole('link', { name: 'Show in the timeline' }).first().click();
  await textOf(page, '.lane-names').toBe(result.violations[0].key);
  await eventually(() => pixelsOf(page.getByRole('application', { name: 'Owners' }), 'broken')).toBeGreaterThan(0);
});
