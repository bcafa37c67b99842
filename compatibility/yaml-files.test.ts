import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from 'fencepost';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { fencepost, jsonLines, scratch } from '../testing/cli.ts';
import { project } from './project.ts';

describe('an expectations file', () => {
  const stale = { workload: 'cas', nemesis: ['partition'], clients: 3, duration: 3, seed: 1 };
  const entry = {
    workload: 'cas',
    fault: 'partition',
    guarantee: 'linearizable',
    anomaly: 'stale-read',
    reason: 'Known.',
  };

  function runAccepting(change) {
    const out = project({ 'known.yaml': JSON.stringify({ accept: [{ ...entry, ...change }] }) });
    return run({ ...stale, set: { think: 100, reads: 'serializable' }, expect: join(out, 'known.yaml'), out });
  }

  test.for([
    [{ fault: ['none', 'partition'], anomaly: ['lost-write', 'stale-read'] }, 'pass'],
    [{ fault: 'none' }, 'violation'],
    [{ anomaly: 'lost-write' }, 'violation'],
  ])('with %j gives the gate %s', async ([change, gate]) => {
    expect((await runAccepting(change)).runs).toMatchObject([{ verdict: 'violation', gate }]);
  });

  test.for([{ guarantee: 'no-such-guarantee' }, { reason: '' }])('with %j is refused', async (change) => {
    await expect(runAccepting(change)).rejects.toThrow('known.yaml');
  });

  test('is drafted by --write-expect, which keeps what it had, and then run and report accept it', async () => {
    const cwd = project({ 'fencepost-expect.yaml': `# Ours.\naccept:\n  - ${JSON.stringify(entry)}\n` });
    const tokenless =
      'run --workload ownership --nemesis client-pause --set tokens=off --clients 3 --duration 6 --seed 1';
    const exitCodeOf = async (command) => (await fencepost(command.split(' '), { cwd })).exitCode;

    expect(await exitCodeOf(`${tokenless} --out red --write-expect`)).toBe(1);
    const text = readFileSync(join(cwd, 'fencepost-expect.yaml'), 'utf8');
    expect(text).toContain('# Ours.');
    expect(parse(text).accept).toMatchObject([
      entry,
      { workload: 'ownership', fault: 'client-pause', guarantee: 'fenced-effects', anomaly: 'unfenced-act' },
    ]);
    const accepting = [`${tokenless} --out green`, 'report red'].map(
      (command) => `${command} --expect fencepost-expect.yaml`,
    );
    expect(await Promise.all(accepting.map(exitCodeOf))).toEqual([0, 0]);
  });
});

describe('a scenario file', () => {
  async function runScenario(text, options = {}) {
    const out = project({ 'scenario.yaml': text });
    const [result] = (await run({ scenario: join(out, 'scenario.yaml'), seed: 1, out, ...options })).runs;
    return { result, events: jsonLines(readFileSync(join(result.dir, 'history.jsonl'), 'utf8')) };
  }

  const hotKeys = (events) => new Set(events.flatMap(({ key }) => (/^k\d+$/.test(key) ? key : [])));

  test('has its faults take place in order, on their targets and at their times', async () => {
    const { result, events } = await runScenario(`
      workload: cas
      clients: 2
      set: { keys: 1, think: 50 }
      duration: 8s
      faults:
        - { fault: partition, on: n2, after: 500ms, hold: 1s }
        - { fault: client-cut, on: [c0, c1], after: 1s, hold: 0.5s }
        - { fault: client-pause, when: { f: write, type: invoke, key: 'k*' }, within: 3s, hold: 200ms }`);
    expect(result).toMatchObject({ gate: 'pass', faults: 3, nemesis: ['partition', 'client-cut', 'client-pause'] });

    const marks = events.filter(({ process }) => process === 'nemesis');
    const ms = marks.map(({ time }) => time / 1e6);
    expect(marks.map(({ f }) => f)).toEqual(['start', 'stop', 'start', 'stop', 'start', 'stop']);
    expect(ms.slice(0, 4)).toEqual([500, 1500, 2500, 3000]);
    expect(ms[5] - ms[4]).toBe(200);
    expect(marks[0].value.description).toMatch(/^\W*n2\b/);
    expect(events).toContainEqual(expect.objectContaining({ f: 'write', type: 'invoke', time: marks[4].time }));
    expect(hotKeys(events).size).toBe(1);
    expect(events.at(-1).time).toBeGreaterThanOrEqual(8e9);
  });

  test('gives way to a flag', async () => {
    const { events } = await runScenario('{ workload: cas, duration: 1s, set: { keys: 1 }, faults: [] }', {
      set: { keys: 2 },
    });
    expect(hotKeys(events).size).toBe(2);
  });

  test('makes run exit with 3 if its trigger never fires', async () => {
    const fault = '{ fault: kill, when: { f: read, value: never }, within: 1s, hold: 1s }';
    const cwd = project({ 'scenario.yaml': `{ workload: cas, clients: 2, faults: [${fault}] }` });
    expect((await fencepost(['run', '--scenario', 'scenario.yaml', '--seed', '1'], { cwd })).exitCode).toBe(3);
  });

  test('is refused with a mistake in it, or beside nemesis', async () => {
    await expect(runScenario('{ workload: cas, faults: [{ fault: kill }] }')).rejects.toThrow('scenario.yaml');
    await expect(runScenario('{ workload: cas, faults: [] }', { nemesis: ['kill'] })).rejects.toThrow('nemesis');
  });

  const manifest = new URL('../package.json', import.meta.url);

  test.for([
    ['steady-split', 0],
    ['crash-takeover', 1],
    ['scale-out', 3],
    ['cut-off', 1],
    ['reclaim', 2],
    ['owner-restart', 2],
    ['owner-pause', 1],
  ])('scenarios/eventmesh/%s.yaml passes, with %i faults landed', async ([name, faults]) => {
    const scenario = fileURLToPath(new URL(`scenarios/eventmesh/${name}.yaml`, manifest));
    const { runs } = await run({ scenario, seed: 1, out: scratch() });
    expect(runs).toMatchObject([{ workload: 'assignment', gate: 'pass', faults }]);
  });

  test('is shipped in the package', () => {
    const { files } = JSON.parse(readFileSync(manifest, 'utf8'));
    expect(files.filter((path) => /^scenarios(\/eventmesh)?\/?$/.test(path))).not.toEqual([]);
  });
});
