import { inspect } from 'node:util';
import { expect, test, vi } from 'vitest';
import { addSecrets, addSecretsIn, mask, maskDistinct, maskError } from './mask.ts';

const password = `Zq7/hü sh#@"'\\&\n😀x`;
addSecrets([password, '1', 'ok', 'hunter2-and-more']);

const inAscii = (text) => text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

test.each(
  Object.entries({
    'as it is': password,
    'in a URL': encodeURIComponent(password),
    'in a form': new URLSearchParams({ a: password }).toString().slice(2),
    'in JSON': JSON.stringify(password).slice(1, -1),
    'in JSON of ASCII': inAscii(JSON.stringify(password).slice(1, -1)),
    'in JSON within JSON': JSON.stringify(JSON.stringify(password)).slice(3, -3),
    'as Node prints it': inspect(password).slice(1, -1),
    'on one line': password.replace(/\s+/g, ' '),
  }),
)('a secret is masked %s', (_, spelt) => {
  expect(mask(`could not use x${spelt}y, sorry`)).toBe('could not use x***y, sorry');
});

test('a secret is masked in the header of a login', () => {
  for (const user of ['a', 'ab', 'abc']) expect(mask(btoa(`${user}:hunter2-and-more`))).toMatch(/^.{0,7}\*\*\*.{0,3}$/);
});

test('a secret that was cut off is masked', () => {
  expect(mask("tried hunter2-a\nand 'hunter2'... 9 more characters")).toBe("tried ***\nand '***'... 9 more characters");
  expect(mask('a hunter came')).toBe('a hunter came');
});

test('a common secret is masked only as a whole word, and never in what is judged', () => {
  expect(mask('c1 took 127.0.0.1 with 1, token 12, and broke: ok')).toBe(
    'c1 took 127.0.0.1 with ***, token 12, and broke: ***',
  );
  expect(maskDistinct('1 ok hunter2 hunter2-and-more')).toBe('1 ok hunter2 ***');
});

test('secrets are taken from data, as typed and as meant, from the environment, and from any URL', () => {
  vi.stubEnv('PGPASSWORD', 'from-environment');
  addSecretsIn({ url: 'postgres://app:p%40ss@db', keys: '3' });
  vi.unstubAllEnvs();
  expect(mask('p@ss p%40ss from-environment 3 amqp://guest:unknown@host')).toBe('*** *** *** 3 amqp://guest:***@host');
});

test('a long key is masked whole and line by line', () => {
  const lines = Array.from({ length: 50 }, (_, at) => `${at}Ab+`.repeat(16));
  addSecrets([lines.join('\n'), 'Ey9.'.repeat(2000)]);
  expect(mask(`${JSON.stringify(lines.join('\n'))} ${lines[30]} ${'Ey9.'.repeat(2000)}`)).not.toMatch(/Ab|Ey/);
});

test('an error keeps its type unless a secret is in it or in its cause', () => {
  const clean = new RangeError('nodes: too many');
  expect(maskError(clean)).toBe(clean);
  expect(inspect(maskError(new Error('failed', { cause: new Error(password) })))).not.toContain('Zq7');
});
