// Takes the secrets that this process knows out of text that others wrote, such as an adapter's errors and logs.
import { unescape } from 'node:querystring';
import { inspect } from 'node:util';
import { beforeUrlPassword, isDistinct, urlPassword } from './find.ts';
import { secretsInEnvironment, withoutSecrets } from './placeholders.ts';

const hidden = '***';
/** Of a secret that was cut off, fewer characters than this say nothing, and match too much. */
const shortestStart = 4;
/** A longer secret is recognised by this much of its start. */
const longestStart = 100;

/** A pattern is costly to compile, so it is made only once a text has the letters that its secret starts with. */
let known: { secret: string; start: string; cutOff?: RegExp; whole?: RegExp }[] = [];

/** A shell and a URL's reader take escapes out of what was typed, and a program may print a key line by line. */
function variantsOf(secret: string): string[] {
  const decoded = [secret, unescape(secret), secret.replaceAll(`'\\''`, "'").replace(/\\(.)/g, '$1')];
  const lines = secret.split(/\r?\n/).filter((line) => isDistinct(line) && !line.startsWith('-----'));
  return [...decoded, ...lines, ...decoded.filter(isDistinct).flatMap(inBase64)].filter((one) => one.trim() !== '');
}

/** What stays the same wherever the secret starts in the encoded bytes, as it does after `user:` in a header. */
const inBase64 = (secret: string): string[] =>
  [0, 1, 2].map((shift) => {
    const bytes = Buffer.from(' '.repeat(shift) + secret);
    return bytes.toString('base64').slice(Math.ceil((4 * shift) / 3), Math.floor((4 * bytes.length) / 3));
  });

/** Mask these values from now on. */
export function addSecrets(secrets: Iterable<string | undefined>): void {
  const all = new Set([...known.map(({ secret }) => secret), ...[...secrets].flatMap((one) => variantsOf(one ?? ''))]);
  if (all.size === known.length) return;
  known = [...all]
    .sort((a, b) => b.length - a.length)
    .map((secret) => ({ secret, start: /^[a-z\d]*/i.exec(secret.slice(0, shortestStart))![0] }));
}

/** Mask from now on whatever is a secret in this plain data, or in the environment. */
export function addSecretsIn(data: unknown): void {
  addSecrets(Object.values(withoutSecrets(data).secrets));
  addSecrets(secretsInEnvironment(process.env).map(([, secret]) => secret));
}

export const knowsSecrets = (): boolean => known.length > 0;

/** For tests, which share this module. */
export const forgetSecrets = (): void => void (known = []);

const hex = (code: number, digits: number): string =>
  code
    .toString(16)
    .padStart(digits, '0')
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** Matches a character as it is, and as a URL, JSON, XML or a string literal spells it. */
function spellingsOf(character: string): string {
  if (/[a-z\d]/i.test(character)) return character;
  const units = character.split('').map((unit) => unit.charCodeAt(0));
  const spellings = [
    [...Buffer.from(character)].map((byte) => String.raw`(?:%|%25|\\x)${hex(byte, 2)}`).join(''),
    units.map((unit) => String.raw`\\{1,2}u${hex(unit, 4)}`).join(''),
    String.raw`\\{0,3}${units.map((unit) => `\\u${unit.toString(16).padStart(4, '0')}`).join('')}`,
    ...(/\s/.test(character) ? [String.raw`[ +]|\\{1,2}[nrt]`] : []),
    ...(/[&<>"']/.test(character) ? [String.raw`&#?\w{2,4};`] : []),
  ];
  return `(?:${spellings.join('|')})`;
}

function patternOf(secret: string, mayBeCutOff: boolean): string {
  const characters = Array.from(secret, spellingsOf);
  if (!isDistinct(secret) && characters.length <= longestStart) {
    // The password `1` is not in `c1` or `127.0.0.1`.
    return String.raw`(?:(?<![a-zA-Z\d]|\d\.)|(?<=%\w\w|\\[nt]))${characters.join('')}(?![a-zA-Z\d]|\.\d)`;
  }
  const cutOff = String.raw`(?=$|['"]?\.\.\.|…)`;
  const start = characters
    .slice(0, longestStart)
    .map((one, at) => (mayBeCutOff && at >= shortestStart ? `(?:${one}|${cutOff})` : one));
  return start.join('') + (characters.length > longestStart ? String.raw`\S*` : '');
}

function replaced(text: string, kind: 'cutOff' | 'whole', applies: (secret: string) => boolean): string {
  for (const one of known) {
    if (!text.includes(one.start) || !applies(one.secret)) continue;
    text = text.replace((one[kind] ??= new RegExp(patternOf(one.secret, kind === 'cutOff'), 'gm')), hidden);
  }
  return text;
}

const inUrl = new RegExp(`(${beforeUrlPassword})${urlPassword}`, 'g');

function maskWhere(text: string, applies: (secret: string) => boolean): string {
  return replaced(text, 'cutOff', applies).replace(inUrl, `$1${hidden}`);
}

/** The text with `***` for each known secret, and for the password of any URL. Mask a text before you shorten it. */
export const mask = (text: string): string => maskWhere(text, () => true);

/** The same for a sentence of ours that may quote others. It leaves a secret so short that the sentence would suffer. */
export const maskQuoted = (text: string): string => maskWhere(text, (secret) => secret.length >= 6);

/** The same for text that is judged. It leaves a secret such as `1` or `ok`, which may be a workload's own value. */
export const maskDistinct = (text: string): string => replaced(text, 'whole', isDistinct);

/** The error itself, unless it or its cause holds a secret. */
export function maskError(error: unknown): unknown {
  const whole = inspect(error, { depth: 10 });
  return mask(whole) === whole ? error : new Error(maskQuoted(error instanceof Error ? error.message : String(error)));
}
