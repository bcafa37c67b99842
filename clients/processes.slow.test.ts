import { spawn } from 'node:child_process';
import { once, setMaxListeners } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { NotApplied } from '../adapters/contract.ts';
import { findFakeTime } from '../adapters/faketime.ts';
import { stateOf } from './testing/process-state.ts';
import { fixture, newFolder } from './testing/run-cli.ts';
import { startClient } from './testing/start-client.ts';
import { missingPrograms } from '../adapters/programs.ts';
import { needs } from '../testing/needs.ts';
import { newKeyPrefix } from './key-prefix.ts';

beforeEach(needs('/proc', existsSync('/proc/self/stat')));

const patiently = { timeout: 60_000, interval: 20 };
const never = new AbortController().signal;
setMaxListeners(0, never);
const hourMs = 3_600_000;

async function startElector(context, settings, { command, ...options } = {}) {
  const code = command ? { kind: 'command', command } : { kind: 'module', path: fixture('unruly-elector.js') };
  const { methods, ...started } = await startClient(context, code, settings, options);
  return { ...started, elector: methods };
}

const timesIn = (trace, pid) => readFileSync(join(trace, pid), 'utf8').trim().split('\n').map(Number);

async function pidsIn(trace, count) {
  await vi.waitFor(() => expect(readdirSync(trace)).toHaveLength(count), patiently);
  return readdirSync(trace);
}

test('the keys of an elector are valid Kubernetes names, and differ between runs', () => {
  const [one, other] = [newKeyPrefix({ host: 'namespaces' }), newKeyPrefix({ host: 'namespaces' })];
  expect(`${one.elector}k0`).toMatch(/^[a-z][a-z0-9-]{0,61}[a-z0-9]$/);
  expect(one.elector).not.toBe(other.elector);
  expect(newKeyPrefix({ host: 'external', prefix: 'allowed/' }).elector).toMatch(/^allowed\//);
});

describe.concurrent('an elector in a module', () => {
  test('has calls open at once, and gives up a campaign on its signal', async (context) => {
    const { elector } = await startElector(context, {});
    const leave = new AbortController();
    const waiting = elector.campaign('taken', 'a', 500, leave.signal);
    expect(await elector.campaign('free', 'b', 500, never)).toEqual({ token: 2n ** 60n, ttlMs: 1000 });
    leave.abort();
    expect(await waiting).toBeNull();
  });

  test('is frozen by a pause and killed by a crash, with its background work, and starts again', async (context) => {
    const trace = newFolder();
    const { client, elector } = await startElector(context, { trace });
    const [pid] = await pidsIn(trace, 1);
    const resume = client.pause();
    await vi.waitFor(() => expect(stateOf(pid)).toBe('stopped'), patiently);
    expect(await resume()).toBe(true);

    const open = elector.campaign('taken', 'a', 500, never);
    const killed = client.kill();
    await expect(open).rejects.toThrow('crashed');
    expect(await killed).toBe(true);
    await vi.waitFor(() => expect(stateOf(pid)).toBe('gone'), patiently);
    expect(await (await client.running(never)).leads('k', 'a')).toBe(true);
    const pids = await pidsIn(trace, 2);
    await client.close();
    expect(pids.map(stateOf)).toEqual(['gone', 'gone']);
    expect(client.malfunction.aborted).toBe(false);
  });

  test('sees its wall clock jump, also after a restart', async (context) => {
    const trace = newFolder();
    const { client } = await startElector(context, { trace });
    const [first] = await pidsIn(trace, 1);
    const heal = client.jumpClock(hourMs);
    await client.kill();
    await client.running(never);
    const pid = (await pidsIn(trace, 2)).find((other) => other !== first);
    const hoursAhead = () => Math.round(Math.abs(timesIn(trace, pid).at(-1) - Date.now()) / hourMs);
    await vi.waitFor(() => expect(hoursAhead()).toBe(1), patiently);
    expect(await heal()).toBe(true);
    await vi.waitFor(() => expect(hoursAhead()).toBe(0), patiently);
  });

  test('may write to descriptor 1, itself or through a child', async (context) => {
    const { elector, output } = await startElector(context, { act: 'writeToOne' });
    expect(await elector.leads('k', 'a')).toBe(true);
    await vi.waitFor(
      () => expect(output.text).toContain('{"fencepost":1,"id":1,"result":false}\nfrom a child'),
      patiently,
    );
  });

  test('has its stall reported', async (context) => {
    const { elector, stalls } = await startElector(context, { act: 'stall' });
    await elector.leads('k', 'a');
    await vi.waitFor(() => expect(stalls.reduce((sum, ms) => sum + ms, 0)).toBeGreaterThan(300), patiently);
  });

  test("uses the runner's client as its store, under the run's prefix", async (context) => {
    const [listeners, written] = [new Set(), []];
    const store = {
      async get() {},
      async put(key, value) {
        written.push(key);
        for (const listener of listeners) listener(key, value);
      },
      getWithPrefix: async (prefix) => new Map([[`${prefix}x`, 'y']]),
      watch: async (_, listener) => (listeners.add(listener), () => listeners.delete(listener)),
      acquire: async () => ({ token: 7n }),
      delete: () => Promise.reject(new NotApplied('read only')),
    };
    const { output } = await startElector(context, { act: 'useStore' }, { store });
    const printed = 'no line break, saw seen/a=1\nNotApplied: read only\nbigint\n';
    await vi.waitFor(() => expect(output.text).toBe(printed), patiently);
    expect(written[0]).toMatch(/^fencepost\/\w+\/seen\/a$/);
    expect(listeners.size).toBe(0);
  });

  test.for([
    ['wrongLeads', /answered leads\(.*\) with 1; expected true or false/],
    ['wrongGrant', /answered campaign\(.*\) with true; expected null, or an object/],
    ['dateAsGrant', /answered campaign\(.*\) with 2\d.*; expected null, or an object/],
    ['wrongTtl', /answered campaign\(.*\) with { ttlMs: NaN }/],
    ['throwLater', /threw "renewal failed" from a background task/],
    ['spin', /(answered nothing for|did not answer leads.* within) 2 s/],
    ['hangInResign', /did not answer resign\(.*\) within 2 s/],
  ])('malfunctions: %s', async ([act, message], context) => {
    const hangMs = /spin|hang/.test(act) ? 2000 : 60_000;
    const { elector, client } = await startElector(context, { act }, { hangMs });
    const term = async () => [
      await elector.campaign('k', 'a', 500, never),
      await elector.leads('k', 'a'),
      await elector.resign('k', 'a'),
    ];
    await term().catch(() => {});
    await vi.waitFor(() => expect(client.malfunction.reason?.message).toMatch(message), patiently);
  });

  test('cannot start without resign', async (context) => {
    await expect(startElector(context, { act: 'noResign' })).rejects.toThrow('has campaign but no resign');
  });

  test('does not hang in a campaign, in a call during a fault, or in a pause', async (context) => {
    const { elector, client, faults } = await startElector(context, { act: 'hangInResign' }, { hangMs: 2000 });
    elector.campaign('taken', 'a', 500, never).catch(() => {});
    faults.mark('start');
    elector.resign('k', 'a').catch(() => {});
    await sleep(2500).then(client.pause());
    faults.mark('stop');
    await elector.leads('k', 'a');
    expect(client.malfunction.aborted).toBe(false);
  });

  test('may hang and throw when it is closed under a campaign that ignores its signal', async (context) => {
    const { elector, client } = await startElector(context, { act: 'deaf' });
    const open = elector.campaign('k', 'a', 500, AbortSignal.abort()).catch(() => 'ended');
    await client.close();
    expect(await open).toBe('ended');
    expect(client.malfunction.aborted).toBe(false);
  });
});

const hasPython = (await missingPrograms({ python3: 'python3' })).length === 0;

describe.concurrent('an elector in a command', () => {
  beforeEach(needs('python3', hasPython));
  const command = `python3 "${fixture('clock-elector.py')}"`;

  test('has a stall reported that it knows nothing of', async (context) => {
    const { stalls, output } = await startElector(context, {}, { command });
    const pid = Number(/pid ([1-9]\d*)/.exec(output.text)[1]);
    process.kill(pid, 'SIGSTOP');
    await sleep(400);
    process.kill(pid, 'SIGCONT');
    await vi.waitFor(() => expect(Math.max(...stalls)).toBeGreaterThan(300), patiently);
  });

  test('is not paused if it answers while its processes are stopped', async (context) => {
    // As with `ssh`, the command hands its descriptors to a process that it did not start.
    const socket = join(newFolder(), 'socket');
    const elsewhere = spawn('python3', [fixture('relay.py'), 'serve', socket, fixture('clock-elector.py')]);
    context.onTestFinished(() => void elsewhere.kill('SIGKILL'));
    await once(elsewhere.stdout, 'data');
    const { client, elector } = await startElector(
      context,
      {},
      { command: `python3 "${fixture('relay.py')}" use "${socket}"` },
    );
    const resume = client.pause();
    await sleep(1000);
    await elector.campaign('k', 'a', 500, never);
    expect(await resume()).toBe(false);
  });

  test('is not paused if its link carries requests while its processes are stopped', async (context) => {
    let [sent, step] = [0, 0];
    const { client } = await startElector(context, {}, { command, link: { sent: () => (sent += step) } });
    for (step of [0, 1]) {
      const resume = client.pause();
      await sleep(600);
      await sleep(10);
      expect(await resume()).toBe(step === 0);
    }
  });

  test('keeps the true time without libfaketime, and the jump has not landed', async (context) => {
    const { client } = await startElector(context, {}, { command });
    expect(await client.jumpClock(hourMs)()).toBe(false);
  });

  describe('with libfaketime', () => {
    beforeEach(needs('libfaketime', findFakeTime() !== undefined));

    test('sees its wall clock jump, which lands only if it looks', async (context) => {
      const { elector, client } = await startElector(context, {}, { command, movableClock: true });
      const heal = client.jumpClock(-hourMs);
      const { token } = await elector.campaign('k', 'a', 500, never);
      expect(Math.round((token - Date.now()) / hourMs)).toBe(-1);
      expect(await heal()).toBe(true);
      expect(await client.jumpClock(hourMs)()).toBe(false);
    });
  });
});
