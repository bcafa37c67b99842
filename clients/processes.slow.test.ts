import { setMaxListeners } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { NotApplied } from '../adapters/contract.ts';
import { findFakeTime } from '../adapters/faketime.ts';
import { commandLaunchers, moduleLaunchers } from './launchers.ts';
import { stateOf } from './testing/process-state.ts';
import { fixture, newFolder } from './testing/run-cli.ts';
import { missingPrograms } from '../adapters/programs.ts';
import { realClock } from '../cluster/clock.ts';
import { noLink } from '../nemesis/cluster.ts';
import { needs } from '../testing/needs.ts';
import { connectElector } from './connect-client.ts';
import { FaultTimes } from './fault-times.ts';
import { newKeyPrefix } from './key-prefix.ts';

beforeEach(needs('/proc', existsSync('/proc/self/stat')));

const patiently = { timeout: 60_000, interval: 20 };
const never = new AbortController().signal;
setMaxListeners(0, never);
const hourMs = 3_600_000;

/** One client of an elector, with no run around it. It is closed when the test of `context` ends. */
async function startClient(context, settings, { hangMs = 60_000, store = {}, command, movableClock } = {}) {
  const output = { text: '' };
  const adapter = {
    launchers: command ? commandLaunchers(command) : moduleLaunchers(fixture('unruly-elector.js')),
    limits: { startupMs: 60_000, hangMs },
    settings,
    log: (_, text) => (output.text += text),
    progress() {},
    interrupted: never,
  };
  const connect = async () => ({ store, link: noLink, close: async () => {} });
  const [testbed, clock] = [{ host: 'external', adapter, connect }, realClock()];
  const faults = new FaultTimes(() => clock.now());
  const connection = await connectElector(
    0,
    { testbed, clock, faults, prefix: newKeyPrefix(testbed) },
    { movableClock },
  );
  context.onTestFinished(() => connection.close());
  const { electors } = connection;
  const stalls = [];
  electors.onStall = (ms) => stalls.push(ms);
  return { connection, electors, elector: await electors.next(never), faults, stalls, output };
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
    const { elector } = await startClient(context, {});
    const leave = new AbortController();
    const waiting = elector.campaign('taken', 'a', 500, leave.signal);
    expect(await elector.campaign('free', 'b', 500, never)).toEqual({ token: String(2n ** 60n), ttlMs: 1000 });
    leave.abort();
    expect(await waiting).toBeNull();
  });

  test('is frozen by a pause and killed by a crash, with its background work, and starts again', async (context) => {
    const trace = newFolder();
    const { electors, elector, connection } = await startClient(context, { trace });
    const [pid] = await pidsIn(trace, 1);
    const resume = electors.pause();
    await vi.waitFor(() => expect(stateOf(pid)).toBe('stopped'), patiently);
    expect(await resume()).toBe(true);

    const open = elector.campaign('taken', 'a', 500, never);
    electors.kill();
    await expect(open).rejects.toThrow('crashed');
    await vi.waitFor(() => expect(stateOf(pid)).toBe('gone'), patiently);
    expect(await (await electors.next(never)).leads('k', 'a')).toBe(true);
    const pids = await pidsIn(trace, 2);
    await connection.close();
    expect(pids.map(stateOf)).toEqual(['gone', 'gone']);
    expect(electors.malfunction.aborted).toBe(false);
  });

  test('sees its wall clock jump, also after a restart', async (context) => {
    const trace = newFolder();
    const { electors } = await startClient(context, { trace });
    const [first] = await pidsIn(trace, 1);
    const heal = electors.jumpClock(hourMs);
    electors.kill();
    await electors.next(never);
    const pid = (await pidsIn(trace, 2)).find((other) => other !== first);
    const hoursAhead = () => Math.round(Math.abs(timesIn(trace, pid).at(-1) - Date.now()) / hourMs);
    await vi.waitFor(() => expect(hoursAhead()).toBe(1), patiently);
    expect(await heal()).toBe(true);
    await vi.waitFor(() => expect(hoursAhead()).toBe(0), patiently);
  });

  test('has its stall reported', async (context) => {
    const { elector, stalls } = await startClient(context, { act: 'stall' });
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
      delete: () => Promise.reject(new NotApplied('read only')),
    };
    const { output } = await startClient(context, { act: 'useStore' }, { store });
    await vi.waitFor(() => expect(output.text).toBe('no line break, saw seen/a=1\nNotApplied: read only\n'), patiently);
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
    const hangMs = /spin|hang/.test(act) ? 2000 : undefined;
    const { elector, electors } = await startClient(context, { act }, { hangMs });
    const term = async () => [
      await elector.campaign('k', 'a', 500, never),
      await elector.leads('k', 'a'),
      await elector.resign('k', 'a'),
    ];
    await term().catch(() => {});
    await vi.waitFor(() => expect(electors.malfunction.reason?.message).toMatch(message), patiently);
  });

  test('cannot start without resign', async (context) => {
    await expect(startClient(context, { act: 'noResign' })).rejects.toThrow('has campaign but no resign');
  });

  test('does not hang in a campaign, in a call during a fault, or in a pause', async (context) => {
    const { elector, electors, faults } = await startClient(context, { act: 'hangInResign' }, { hangMs: 2000 });
    elector.campaign('taken', 'a', 500, never).catch(() => {});
    faults.mark('start');
    elector.resign('k', 'a').catch(() => {});
    await sleep(2500).then(electors.pause());
    faults.mark('stop');
    await elector.leads('k', 'a');
    expect(electors.malfunction.aborted).toBe(false);
  });

  test('may hang and throw when it is closed under a campaign that ignores its signal', async (context) => {
    const { elector, electors, connection } = await startClient(context, { act: 'deaf' });
    const open = elector.campaign('k', 'a', 500, AbortSignal.abort()).catch(() => 'ended');
    await connection.close();
    expect(await open).toBe('ended');
    expect(electors.malfunction.aborted).toBe(false);
  });
});

const hasPython = (await missingPrograms({ python3: 'python3' })).length === 0;

describe.concurrent('an elector in a command', () => {
  beforeEach(needs('python3', hasPython));
  const command = `python3 "${fixture('clock-elector.py')}"`;

  test('has a stall reported that it knows nothing of', async (context) => {
    const { stalls, output } = await startClient(context, {}, { command });
    const pid = Number(/pid ([1-9]\d*)/.exec(output.text)[1]);
    process.kill(pid, 'SIGSTOP');
    await sleep(400);
    process.kill(pid, 'SIGCONT');
    await vi.waitFor(() => expect(Math.max(...stalls)).toBeGreaterThan(300), patiently);
  });

  test('keeps the true time without libfaketime, and the jump has not landed', async (context) => {
    const { electors } = await startClient(context, {}, { command });
    expect(await electors.jumpClock(hourMs)()).toBe(false);
  });

  describe('with libfaketime', () => {
    beforeEach(needs('libfaketime', findFakeTime() !== undefined));

    test('sees its wall clock jump, which lands only if it looks', async (context) => {
      const { elector, electors } = await startClient(context, {}, { command, movableClock: true });
      const heal = electors.jumpClock(-hourMs);
      const { token } = await elector.campaign('k', 'a', 500, never);
      expect(Math.round((token - Date.now()) / hourMs)).toBe(-1);
      expect(await heal()).toBe(true);
      expect(await electors.jumpClock(hourMs)()).toBe(false);
    });
  });
});
