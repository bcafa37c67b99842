import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../testing/cli.ts';
import { startClient } from './testing/start-client.ts';

const { signal } = new AbortController();

function moduleWith(campaign) {
  const path = join(scratch(), 'elector.mjs');
  writeFileSync(path, `export default () => ({ campaign: ${campaign}, resign() {} });`);
  return { kind: 'module', path };
}

describe('with modes=read-write', () => {
  const settings = { modes: 'read-write' };

  test('a module is given the mode after the signal', async (context) => {
    const code = moduleWith('async (key, owner, ttlMs, signal, { mode } = {}) => ({ token: mode?.length ?? 0 })');
    const { client, methods } = await startClient(context, code, settings);
    expect(await methods.campaign('k', 'a', 1000, signal, { mode: 'read' })).toEqual({ token: 4 });
    expect(await methods.campaign('k', 'a', 1000, signal)).toEqual({ token: 0 });
    expect(client.malfunction.aborted).toBe(false);
  });

  test('a module that wins without reading the mode malfunctions', async (context) => {
    const { methods } = await startClient(context, moduleWith('async () => ({})'), settings);
    await expect(methods.campaign('k', 'a', 1000, signal, { mode: 'read' })).rejects.toThrow('its fifth argument');
  });
});

test.for([{ modes: 'read-write' }, { reentrant: 'on' }])(
  'a command that does not list the feature for %j does not start',
  async (settings, context) => {
    const reply = JSON.stringify({ fencepost: 1, id: 0, result: { methods: ['campaign', 'resign'] } });
    const code = { kind: 'command', command: `read start; echo '${reply}'; cat >/dev/null` };
    await expect(startClient(context, code, settings)).rejects.toThrow(/has no "(modes|reentry)" in "features"/);
  },
);
