import { beforeEach, expect, test } from 'vitest';
import { eventually, isOnScreen, needsChromium, open, phoneAtNight, textOf } from '../testing/browser.ts';
import { call, historyFrom, twoLeaders, writes } from '../testing/histories.ts';
import { reportOn } from '../testing/reports.ts';

beforeEach(needsChromium);

test('a reload and Back return to the same scroll, filter, zoom and open cards', async () => {
  const page = await open(await reportOn(twoLeaders(), 'election'), '', phoneAtNight);
  await page.locator('.violation summary').first().click();
  await page.getByLabel('Client', { exact: true }).selectOption({ label: 'c1' });
  await page.getByRole('button', { name: 'Zoom in' }).click();
  const link = page.locator('.operations a').last();
  await link.focus();
  const place = () =>
    page.evaluate(() => ({
      scrollY,
      view: document.querySelector('output')?.textContent,
      client: document.querySelector('[aria-label=Client]')?.value,
      open: document.querySelectorAll('.violation[open]').length,
      focus: document.activeElement.hash,
    }));
  const before = await place();
  expect(before).toMatchObject({ client: '1', open: 0, view: expect.stringMatching(/^1\.5/) });
  expect(before.scrollY).toBeGreaterThan(700);

  await page.reload();
  await eventually(place).toEqual(before);
  await link.press('Enter');
  await textOf(page, '.selection').toContain('by c1');
  await page.goBack();
  await eventually(place).toEqual(before);
});

test('a shared link has its operation in view, below however many lanes', async () => {
  const leases = Array.from({ length: 30 }, (_, n) =>
    call(n, n + 1, n, 'acquire', `k${n}`, { owner: `o${n}`, ttlMs: 9 }),
  );
  for (const [file, options] of [
    [await reportOn(historyFrom(...leases), 'ownership'), {}],
    [await reportOn(historyFrom(...writes(60))), phoneAtNight],
  ]) {
    const page = await open(file, '#op=58', options);
    await isOnScreen(page.locator('.selection')).toBe(true);
    await isOnScreen(page.getByRole('application', { name: 'Operations' })).toBe(true);
  }
});
