import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { missingPrograms } from '../adapters/programs.ts';
import { needs } from '../testing/needs.ts';

const java = 'java -Xmx64m -XX:TieredStopAtLevel=1 -cp .';

/** `styles` are the ways in which a campaign hears of its cancellation. `mistakes` are styles that must not start. */
const languages = [
  {
    tool: 'javac',
    bridge: 'FencepostBridge.java',
    build: 'javac --release 8 -encoding UTF-8 FencepostBridge.java MapStore.java ThreadLock.java',
    store: `${java} MapStore`,
    elector: `${java} ThreadLock`,
    styles: ['interrupt', 'future', 'argument'],
    mistakes: { mistyped: /campaign must be public and take \(String key, String owner, long ttlMs\)/ },
  },
  {
    tool: 'python3',
    bridge: 'fencepost_bridge.py',
    store: 'python3 map_store.py',
    elector: 'python3 thread_lock.py',
    styles: ['event', 'callback', 'coroutine'],
    mistakes: { unknown: /KeyError: 'unknown'/ },
  },
  {
    tool: 'go',
    bridge: 'fencepost_bridge.go',
    build: 'go build -o adapters adapters.go fencepost_bridge.go',
    store: './adapters',
    elector: './adapters',
    styles: ['context'],
    mistakes: {
      mistyped: /Leads must be a func\(string, string\) \(bool, error\), but is a func\(string, string\) bool/,
      'by-value': /has a pointer receiver, so the factory must return a \*main.mapStore/,
    },
  },
];

for (const language of languages) language.present = (await missingPrograms({ [language.tool]: '' })).length === 0;

describe.each(languages)('$bridge', ({ tool, present, bridge, build, store, elector, styles, mistakes }) => {
  let cwd;
  beforeEach(needs(tool, present));
  beforeAll(async () => {
    cwd = mkdtempSync(join(tmpdir(), 'fencepost-test-'));
    cpSync(join(import.meta.dirname, 'testing'), cwd, { recursive: true });
    cpSync(join(import.meta.dirname, bridge), join(cwd, bridge));
    if (present && build) await execa(build, { cwd, shell: true });
  }, 170_000);
  afterAll(() => rmSync(cwd, { recursive: true }));

  /** Speaks the stdio protocol to a process. `send` answers the whole reply, and `call` only its result. */
  async function start(command, options = {}) {
    const child = execa(`exec ${command}`, { cwd, shell: true, reject: false });
    const stop = () => (child.stdin.end(), child);
    onTestFinished(stop);
    const [waiting, changes] = [[], []];
    createInterface(child.stdout).on('line', (line) => {
      const message = line && JSON.parse(line);
      if (message.watch !== undefined) changes.push([message.watch, message.key, message.value]);
      else if (message) waiting[message.id](message);
    });
    function send(method, ...args) {
      const id = waiting.length;
      const reply = Object.assign(new Promise((resolve) => waiting.push(resolve)), { id });
      child.stdin.write(`${JSON.stringify({ fencepost: 1, id, method, args })}\n`);
      return reply;
    }
    async function call(method, ...args) {
      const { result = null, error } = await send(method, ...args);
      expect(error).toBeUndefined();
      return result;
    }
    const started = await send('start', { endpoints: [], routes: {}, options });
    return { started, send, call, changes, stop, exited: () => child };
  }

  test('keys and values cross unchanged, a logger does no harm, and the process ends with its input', async () => {
    const { call, stop } = await start(store);
    // A Go string cannot hold half of a surrogate pair.
    const text = ` 键 🔑 ${tool === 'go' ? '' : '\ud800'} "\\/\b\f\n\r\t\0\u2028 {"fencepost":1} `;
    expect(await call('get', text)).toBeNull();
    expect(await call('putIfAbsent', text, '')).toBe(true);
    expect(await call('tryAcquire', text, null, 'late')).toBe(false);
    expect(await call('tryAcquire', text, '', text)).toBe(true);
    expect(await call('get', text)).toBe(text);
    expect([await call('getWithPrefix', ' '), await call('getWithPrefix', 'x')]).toEqual([{ [text]: text }, {}]);
    expect([await call('delete', text), await call('delete', text)]).toEqual([true, false]);
    expect(await stop()).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/^(a logger on .*\n?){2}$/) });
  });

  test('a watch reports changes until it is ended', async () => {
    const { call, changes } = await start(store);
    await call('watch', 'a');
    await call('put', 'a1', 'one');
    await call('put', 'b1', 'other');
    await call('delete', 'a1');
    await call('unwatch', 1);
    await call('put', 'a2', 'two');
    expect(changes).toEqual([
      [1, 'a1', 'one'],
      [1, 'a1', null],
    ]);
  });

  test('a token past 2^53 is not rounded', async () => {
    const { call } = await start(store);
    expect(await call('acquire', 'p', 'a', 1500)).toEqual({ token: String(2n ** 63n - 1001n) });
    expect(await call('acquire', 'p', 'b', 1500)).toBeNull();
    expect([await call('heartbeat', 'p', 'a', 1500), await call('heartbeat', 'p', 'b', 1500)]).toEqual([true, false]);
  });

  test.each([
    ['refuse', { error: expect.stringContaining('read-only'), notApplied: true }],
    ['fail', { error: expect.stringContaining('timed out'), notApplied: false }],
    // Go's types rule bytes out. Elsewhere they become a list, which the runner refuses as the wrong type.
    ...(tool === 'go' ? [] : [['bytes', { result: [expect.stringContaining('byte')] }]]),
  ])('a get that is told to %s says so', async (act, reply) => {
    expect(await (await start(store, { act })).send('get', 'k')).toMatchObject(reply);
  });

  test('an error in a background thread ends the process', async () => {
    const { send, exited } = await start(store, { act: 'background' });
    void send('get', 'k');
    expect(await exited()).toMatchObject({ failed: true, stderr: expect.stringContaining('renewal failed') });
  });

  test.each(styles)('a term keeps its thread while another campaign blocks, until cancelled by %s', async (style) => {
    const { started, send, call } = await start(elector, { style });
    expect(started.result.methods.toSorted()).toEqual(['campaign', 'leads', 'resign']);
    expect(started.result.features).toEqual(['reentry']);
    const [blocked, ended] = [send('campaign', 'busy', 'a', 1500), vi.fn()];
    void blocked.then(ended);

    // The second term follows a resign, and the third a term that never resigned. All have the same owner.
    for (const resigns of [true, false, true]) {
      const won = send('campaign', 'free', 'a', 1500);
      expect(await won).toMatchObject({ result: { token: String(2n ** 63n - 1n), ttlMs: 3000 } });
      await call('cancel', won.id);
      await call('cancel', 0);
      expect(await call('leads', 'free', 'a')).toBe(true);
      if (resigns) await call('resign', 'free', 'a');
    }

    await call('resign', 'busy', 'a');
    expect(ended).not.toHaveBeenCalled();
    await call('cancel', blocked.id);
    expect(await blocked).toMatchObject({ result: null });
    await call('resign', 'busy', 'a');
  });

  test.each(styles)('a cancel that follows its campaign at once is not lost, by %s', async (style) => {
    const { send } = await start(elector, { style });
    for (let round = 0; round < 100; round++) {
      const campaign = send('campaign', 'busy', `a${round}`, 1500);
      void send('cancel', campaign.id);
      expect(await campaign).toMatchObject({ result: null });
    }
  });

  test('a mode reaches campaign and resign, and a re-entry runs on the thread of its term', async () => {
    const { started, send, call } = await start(elector, { style: 'read-write' });
    expect(started.result.features).toEqual(['reentry', 'modes']);
    const reenter = async (mode) => (await call('campaign', 'k', 'a', 1500, { mode, reentry: true })).token;
    expect(await call('campaign', 'k', 'a', 1500)).toEqual({ token: '2' });
    expect(await reenter('read')).toBe('21');
    await call('resign', 'k', 'a', { mode: 'write' });
    expect(await reenter('read')).toBe('11');

    const blocked = send('campaign', 'k', 'a', 1, { mode: 'write', reentry: true });
    await call('cancel', blocked.id);
    expect(await blocked).toMatchObject({ result: null });
    await call('resign', 'k', 'a', { mode: 'write' });
    expect(await reenter('read')).toBe('111');

    for (let resigns = 0; resigns < 3; resigns++) await call('resign', 'k', 'a', { mode: 'read' });
    expect(await call('campaign', 'k', 'a', 1500, { mode: 'read' })).toEqual({ token: '1' });
  });

  test.each(Object.entries(mistakes))('an adapter that is %s does not start', async (style, message) => {
    expect((await start(elector, { style })).started.error).toMatch(message);
  });

  if (tool === 'javac') {
    test('a void campaign that returns has won', async () => {
      expect(await (await start(elector, { style: 'void' })).call('campaign', 'k', 'a', 1500)).toEqual({});
    });
  }
});
