import { describe, expect, test } from 'vitest';
import { execute } from '../runner/run/execute.ts';
import { loadRequest, unobserved } from '../runner/testing/runs.ts';
import { soundElector } from '../workloads/election/elector.ts';
import { election } from '../workloads/election/workload.ts';
import { driverOf, lackedByAny } from './driver.ts';

const specOf = (name, kind = 'function') => ({
  name,
  code: { kind },
  settings: { version: name },
  limits: { startupMs: 30_000, hangMs: 10_000 },
});

const sound = ({ store, clock }) => soundElector(store, clock);

/** A simulated election of three clients, which run these versions in turn. */
async function runTogether(versions) {
  const loaded = await loadRequest({ workload: 'election', nemesis: [], clients: 3, duration: 3, set: { keys: 1 } });
  const clients = Object.keys(versions).map((name) => specOf(name));
  const drivers = clients.map((client) => driverOf(client, 'simulated', versions[client.name]));
  const { runs } = await execute({ ...loaded, spec: { ...loaded.spec, clients, shrink: false }, drivers }, unobserved);
  return runs[0].record;
}

describe('two versions in one run', () => {
  test('take turns over the clients, each with its own settings', async () => {
    const owners = new Set();
    const noting = (context) => {
      const elector = sound(context);
      const campaign = (key, owner, ...rest) => {
        owners.add(`${owner.split('-')[0]} ${context.options.version}`);
        return elector.campaign(key, owner, ...rest);
      };
      return { ...elector, campaign };
    };
    const { violations } = await runTogether({ old: noting, new: noting });
    expect([...owners].sort((a, b) => a.localeCompare(b))).toEqual(['c0 old', 'c1 new', 'c2 old']);
    expect(violations).toEqual([]);
  });

  test('have two leaders if one has renamed its key', async () => {
    function renamed(context) {
      const methods = Object.entries(sound(context));
      return Object.fromEntries(methods.map(([name, call]) => [name, (key, ...rest) => call(`v2-${key}`, ...rest)]));
    }
    const { violations } = await runTogether({ old: sound, new: renamed });
    expect(violations.map(({ guarantee }) => guarantee)).toContain('one-leader');
  });

  test('support only what both do', async () => {
    const { guarantees } = await runTogether({
      old: sound,
      new: (context) => ({ ...sound(context), leads: undefined }),
    });
    expect(guarantees).toContainEqual(expect.objectContaining({ name: 'loss-noticed', status: 'unsupported' }));
  });

  test('do not pass if a method of one never works', async () => {
    const broken = (context) => ({ ...sound(context), campaign: () => Promise.reject(new Error('not implemented')) });
    const { verdict, reasons } = await runTogether({ old: sound, new: broken });
    expect([verdict, reasons[0]]).toEqual(['inconclusive', expect.stringMatching(/^new: the adapter threw from all/)]);
  });
});

test('a run lacks what any of its drivers does, before anything starts', () => {
  const builtIn = driverOf(specOf('ours', 'built-in'), 'linked');
  const drivers = [builtIn, driverOf(specOf('theirs'), 'linked', sound)];
  expect(lackedByAny([builtIn], election.clients)).toEqual({});
  expect(Object.keys(lackedByAny(drivers, election.clients))).toEqual(['pause', 'crash', 'move-clock']);
  expect(lackedByAny(drivers, {})).toEqual({});
});
