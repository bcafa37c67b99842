import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fencepost, scratch } from '../../testing/cli.ts';
import { built, unobserved } from './cache.ts';
import { releaseNamed } from './manifest.ts';

/** An empty cache, and a folder first on the PATH in which `install` puts shell scripts. */
function machine() {
  const home = scratch();
  const [bin, cache] = [join(home, 'bin'), join(home, 'libraries')];
  mkdirSync(bin);
  vi.stubEnv('FENCEPOST_CACHE', home);
  vi.stubEnv('PATH', `${bin}:/usr/bin:/bin`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return {
    home,
    install: (name, script, folder = bin) => writeFileSync(join(folder, name), `#!/bin/sh\n${script}`, { mode: 0o755 }),
    cached: () => (existsSync(cache) ? readdirSync(cache) : []),
  };
}

const build = async (name) => built(await releaseNamed(name), unobserved);
const go = (version, toolchain) => `[ "$1" != env ] || printf 'go${version}\\n${toolchain}\\n'`;
const python = (version) => `[ "$1" != -c ] || echo ${version} "$0"`;

test('a missing program is named', async () => {
  vi.stubEnv('PATH', machine().home);
  await expect(build('redis-semaphore')).rejects.toThrow('redis-semaphore 5.8.0 needs the program npm');
});

test('the command checks every flag before it builds', async () => {
  const { install, cached } = machine();
  install('npm', '');
  const { exitCode, stderr } = await fencepost(['run', '--library', 'etcd3', '--set', 'typo=1']);
  expect([exitCode, stderr.includes('building'), cached()]).toEqual([2, false, []]);
});

test('a failed build shows its output, doubts only a version that the user chose, and leaves nothing', async () => {
  const { install, cached } = machine();
  install('npm', ': > half-done; echo "no such release" >&2; exit 1');
  const [usual, chosen] = await Promise.all(['', '@5.9.9'].map((at) => build(`redis-semaphore${at}`).catch((e) => e)));
  expect(usual).toMatchObject({ message: expect.not.stringContaining('may not exist'), details: ['no such release'] });
  expect(chosen.message).toContain('may not exist');
  expect(cached()).toEqual([]);
});

test.each([
  ['redsync', 'go', go('1.24.13', 'local'), 'needs Go 1.26.0 or later, but yours is 1.24.13'],
  ['consul', 'go', go('1.20.14', ''), 'needs Go 1.26.7 or later, but yours is 1.20.14'],
  ['redis-py', 'python3', python('3.9.18'), 'needs Python 3.11 or later, but yours is 3.9.18'],
  ['redis-py@4.0.0', 'python3', python('3.7.16'), 'needs Python 3.8 or later, but yours is 3.7.16'],
  ['shedlock@5.14.0', 'java', 'echo "  java.version = 1.8.0_412" >&2', 'needs Java 17 or later, but yours is 8.0_412'],
])('%s is refused with too old a %s', async (name, program, script, refusal) => {
  const { install, cached } = machine();
  for (const other of ['mvn', 'javac']) install(other, '');
  install(program, script);
  await expect(build(name)).rejects.toThrow(refusal);
  expect(cached()).toEqual([]);
});

test.each([
  ['redsync', 'go', go('1.21.13', 'auto')],
  ['redis-py@7.1.1', 'python3', python('3.10.13')],
])('%s is built with an old %s that will do', async (name, program, script) => {
  machine().install(program, script);
  expect(readdirSync(await build(name))).toContainEqual(expect.stringMatching(/^adapter\./));
});

test('each version of a toolchain has its own build, which two commands may make at once', async () => {
  const { install, cached } = machine();
  for (const version of ['3.11.7', '3.12.1', '3.11.7']) {
    install('python3', python(version));
    await Promise.all([build('redis-py'), build('redis-py')]);
  }
  expect(cached()).toHaveLength(2);
});

test("it builds with the Python that a version manager chooses in the user's folder", async () => {
  const { home, install } = machine();
  install('python3', `${python('3.12.1')}; [ "$1" != -m ] || : > built-by-3.12`, home);
  install('python3', `[ "$(pwd -P)" = '${process.cwd()}' ] && exec ${home}/python3 "$@"`);
  expect(readdirSync(await build('redis-py'))).toContain('built-by-3.12');
});

const isRunning = async (pid) => /^[^Z]/.test((await execa('ps', ['-o', 'stat=', pid], { reject: false })).stdout);

test.each(['SIGINT', 'SIGHUP', 'SIGKILL'])('%s during a build leaves no compiler and no folder', async (signal) => {
  const { home, install, cached } = machine();
  install('npm', `trap '' INT TERM HUP; mktemp > ${home}/temporary; sleep 60 & echo $! > ${home}/pid; wait`);
  const script = `
    import { built } from './dist/runner/libraries/cache.js';
    import { releaseNamed } from './dist/runner/libraries/manifest.js';
    const controller = new AbortController();
    process.on('SIGINT', () => controller.abort());
    await built(await releaseNamed('etcd3'), { progress() {}, note() {}, interrupted: controller.signal });`;
  const command = execa(process.execPath, ['--input-type=module', '-e', script], { reject: false });
  const written = (name) => /.+/.exec(readFileSync(join(home, name), 'utf8'))[0];
  const compiler = await vi.waitFor(() => written('pid'), 30_000);
  expect([await isRunning(compiler), cached().length]).toEqual([true, 1]);
  command.kill(signal);
  expect((await command).stderr.includes('the build of etcd3 1.1.2 was interrupted')).toBe(signal === 'SIGINT');
  await vi.waitFor(async () => expect([await isRunning(compiler), cached()]).toEqual([false, []]), 10_000);
  expect(existsSync(written('temporary'))).toBe(false);
});
