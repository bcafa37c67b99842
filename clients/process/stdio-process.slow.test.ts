import { describe, expect, test } from 'vitest';
import { fixture } from '../testing/run-cli.ts';
import { startClient } from '../testing/start-client.ts';

const code = { kind: 'command', command: `"${process.execPath}" "${fixture('unruly-process.js')}"` };

/** Only a process that is meant to hang gets little time, so that a slow machine makes no other look as if it did. */
function startActing(context, act) {
  const limits = { startupMs: act === 'hangAtStart' ? 500 : 60_000, hangMs: /hang|garbage/.test(act) ? 3000 : 60_000 };
  return startClient(context, code, { act }, limits);
}

describe.concurrent('a process that breaks the protocol is told how', () => {
  test.for([
    ['hang', /did not answer get\('.*'\) within 3 s; expected a string, or null/],
    ['garbage', /did not answer get\(.*; expected a string.*; it printed 'OK', which is no reply/],
    ['truncated', /sent a line that is not JSON, .* during get\(.*expected a reply/],
    ['twice', /answered get\('.*'\) twice; expected one reply/],
    ['wrongId', /sent a reply without the id of an open call, .* during get\(/],
    ['wrongType', /answered get\('.*'\) with 7; expected a string, or null/],
    ['noResult', /answered get\('.*'\) with undefined; expected a string, or null/],
    ['both', /sent a reply with neither just a "result" nor just an "error".* during get\(/],
    ['endless', /sent a line of more than 16777216 characters during get\(/],
    ['hangInClose', /did not finish close\(\) within 3 s/],
  ])('%s', async ([act, message], context) => {
    const { client, methods: store } = await startActing(context, act);
    for (let reads = 0; reads < 12; reads++) await store.get('k').catch(() => {});
    await client.close();
    expect(client.malfunction.reason.message).toMatch(message);
  });

  test.for([
    ['hangAtStart', 'did not start within 0.5 s'],
    ['typo', "'try_acquire' ]; expected"],
    ['version', 'another version of the protocol than 1'],
  ])('%s', ([act, message], context) => expect(startActing(context, act)).rejects.toThrow(message));
});
