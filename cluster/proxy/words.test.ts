import { expect, test } from 'vitest';
import { firstWords } from './words.ts';

const resp = (...words) => `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`;

test.each([
  [resp('SET', 'lock', 'owner', 'NX'), 'SET lock owner'],
  ['+OK\r\n', '+OK'],
  ['$-1\r\n', '$-1'],
  ['GET /v1/kv/lock HTTP/1.1\r\nAuthorization: Bearer hunter2\r\n\r\n', 'GET /v1/kv/lock HTTP/1.1'],
  ['PUT /lock?accessToken=hunter2 HTTP/1.1\r\n', 'PUT /lock HTTP/1.1'],
  [resp('AUTH', 'app', 'hunter2'), 'AUTH'],
  [resp('hello', '3', 'AUTH', 'app', 'hunter2'), 'hello'],
  [resp('PING') + resp('AUTH', 'hunter2'), 'PING AUTH'],
  [resp('GET', 'k'.repeat(100)), `GET ${'k'.repeat(40)}…`],
  [resp('SET', 'lock', '\u0001\u001b[2J'), 'SET lock'],
  ['\u0016\u0003\u0001 a TLS record', undefined],
])('%j is shown as %j', (message, words) => {
  expect(firstWords(Buffer.from(message, 'latin1'))).toBe(words);
});
