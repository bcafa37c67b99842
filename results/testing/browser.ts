import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { needs } from '../../testing/needs.ts';

const onPath = (program) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));

const executablePath = onPath('chromium');

export const needsChromium = needs('chromium and pdftotext on the PATH', executablePath && onPath('pdftotext'));

export const phoneAtNight = { viewport: { width: 375, height: 700 }, colorScheme: 'dark' };

let launching;
afterAll(async () => (await launching)?.close());

/** Opens a report. The test fails if the page logs anything, throws, opens a dialog or asks for another file. */
export async function open(file, fragment = '', options = {}) {
  const browser = await (launching ??= chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] }));
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const url = pathToFileURL(file).href;
  const complaints = [];
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.stack));
  page.on('dialog', (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
  page.on('request', (request) => request.url().split('#')[0] === url || complaints.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(complaints).toEqual([]);
  });
  await page.goto(url + fragment);
  return page;
}

/** Asserts on what the page comes to show, since it draws after an event and not during it. */
export const eventually = (read) => expect.poll(read, { timeout: 30_000 });

export const textOf = (page, selector) => eventually(() => page.locator(selector).first().innerText());

/** How many pixels of a canvas have one of the style sheet's colours. */
export function pixelsOf(canvas, ink) {
  return canvas.evaluate((element, name) => {
    const colour = getComputedStyle(document.body).getPropertyValue(`--${name}`);
    const [red, green, blue] = colour.match(/\w\w/g).map((pair) => parseInt(pair, 16));
    // Chromium warns about a canvas that is read twice, so each look reads a copy.
    const copy = new OffscreenCanvas(element.width, element.height).getContext('2d');
    copy.drawImage(element, 0, 0);
    const { data } = copy.getImageData(0, 0, element.width, element.height);
    let found = 0;
    for (let i = 0; i < data.length; i += 4) found += data[i] === red && data[i + 1] === green && data[i + 2] === blue;
    return found;
  }, ink);
}

export async function expectToFit(page) {
  await page.locator('h1').waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
}

export const isOnScreen = (locator) =>
  eventually(() =>
    locator.evaluate((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    }),
  );

/** The text of the page's own PDF, on one line. */
export async function printedText(page) {
  const input = await page.pdf();
  return execFileSync('pdftotext', ['-raw', '-', '-'], { input, encoding: 'utf8' }).replace(/\s+/g, ' ');
}
