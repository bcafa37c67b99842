import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { needs } from '../../testing/needs.ts';
import { ProcessTree } from './tree.ts';

beforeEach(needs('/proc', existsSync('/proc/self/stat')));

function stateOf(pid) {
  const state = existsSync(`/proc/${pid}`) && /^State:\s+(.)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
  return { T: 'stopped', Z: 'gone', false: 'gone' }[state] ?? 'running';
}

const worker = `sh -c 'echo $$; exec sleep 60 >/dev/null 2>&1'`;
const daemon = `(setsid ${worker} &); sleep 60`;
const wrappers = [`timeout 100 ${worker}`, `setsid -w ${worker}; true`, daemon];

async function firstPid(stream) {
  const [line] = await once(createInterface(stream), 'line');
  expect(line).toMatch(/^[1-9]\d*$/);
  return Number(line);
}

async function start(script) {
  const tree = new ProcessTree(['sh', '-c', script]);
  onTestFinished(() => tree.kill());
  return { tree, pid: await firstPid(tree.leader.stdout) };
}

describe.for([
  ['linux', [...wrappers, `(env -i setsid ${worker} &); sleep 60`]],
  ['darwin', wrappers],
])('with the means of %s', ([platform, scripts]) => {
  beforeEach(() => {
    const real = process.platform;
    Object.defineProperty(process, 'platform', { value: platform });
    return () => Object.defineProperty(process, 'platform', { value: real });
  });

  test.for(scripts)('pause, resume and kill reach %s, and no other tree', async (script) => {
    const [{ tree, pid }, other] = [await start(script), await start(script)];
    expect([await tree.pause(), stateOf(pid), stateOf(other.pid)]).toEqual([true, 'stopped', 'running']);
    expect([await tree.resume(), stateOf(pid)]).toEqual([true, 'running']);
    expect([await tree.kill(), stateOf(pid), stateOf(other.pid)]).toEqual([true, 'gone', 'running']);
  });
});

test('a pause has not landed if a process was woken during it', async () => {
  const { tree, pid } = await start(daemon);
  await tree.pause();
  process.kill(pid, 'SIGCONT');
  expect(await tree.resume()).toBe(false);
});

test("neither a pause nor a kill lands if a process takes no signal from us, as another user's does", async () => {
  const { tree, pid } = await start(daemon);
  const kill = process.kill.bind(process);
  const spy = vi.spyOn(process, 'kill').mockImplementation((id, signal) => {
    if (id === pid) throw Object.assign(new Error('not permitted'), { code: 'EPERM' });
    return kill(id, signal);
  });
  onTestFinished(() => void (spy.mockRestore(), kill(pid, 'SIGKILL')));
  expect([await tree.pause(), await tree.resume(), await tree.kill()]).toEqual([false, false, false]);
});

test('what a command leaves behind ends with it, and no fault lands afterwards', async () => {
  const { tree, pid } = await start(`(setsid ${worker} &); read -r _; exit 3`);
  tree.leader.stdin.end();
  expect(await tree.ended).toEqual({ succeeded: false, how: 'exited with code 3' });
  expect([stateOf(pid), await tree.pause(), await tree.kill()]).toEqual(['gone', false, false]);
});

test('a stopped daemon dies with an owner that is killed', async () => {
  const program = `
    import { ProcessTree } from '${new URL('../../dist/adapters/processes/tree.js', import.meta.url)}';
    const tree = new ProcessTree(['sh', '-c', process.argv[1]]);
    tree.leader.stdout.once('data', (pid) => tree.pause().then(() => process.stdout.write(pid)));`;
  // The owner has a hard limit on memory, below which the mark must lie.
  const limited = ['-c', 'ulimit -m 16000000; exec "$@"', 'sh', process.execPath];
  const owner = execa('sh', [...limited, '--input-type=module', '-e', program, daemon], { reject: false });
  const pid = await firstPid(owner.stdout);
  expect(stateOf(pid)).toBe('stopped');
  owner.kill('SIGKILL');
  await vi.waitFor(() => expect(stateOf(pid)).toBe('gone'), { timeout: 20_000 });
});
