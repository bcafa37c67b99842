import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ClientHost } from '../../../cluster/client-host/host.ts';
import { realClock } from '../../../cluster/clock.ts';
import { noLink } from '../../../cluster/testbed.ts';
import { driversOf } from '../../../runner/spec/drivers.ts';
import { resolvePrograms } from '../../../runner/spec/resolve/program.ts';
import { ConnectedClient } from '../../connected-client.ts';
import { FaultTimes } from '../../fault-times.ts';
import { newKeyPrefix } from '../../key-prefix.ts';
import { newFolder } from '../../testing/run-cli.ts';

/** Writes a program file, with a TTL and a `won` unless `fields` has others, and returns its path. */
export function programFile(fields, folder = newFolder(), name = 'program.yaml') {
  writeFileSync(join(folder, name), JSON.stringify({ 'ttl-ms': 60_000, won: 'became leader', ...fields }));
  return join(folder, name);
}

/** Clients of one program, with no store and no run around them. With `networks`, each has one of its own. */
export async function startCopies(
  context,
  fields,
  { count = 1, settings = {}, networks = false, store = {}, options } = {},
) {
  const [program] = await resolvePrograms([programFile(fields)]);
  const spec = { ...program, settings, limits: { startupMs: 60_000, hangMs: 60_000 } };
  const [driver] = await driversOf([spec], { host: 'external', ...store }, {});
  const [clock, notes, outputs] = [realClock(), [], {}];
  const setting = {
    testbed: { adapterOptions: options },
    context: { log: (name, text) => (outputs[name] = (outputs[name] ?? '') + text), note: (text) => notes.push(text) },
    use: {},
    clock,
    faults: new FaultTimes(() => clock.now()),
    prefix: newKeyPrefix({ runId: 'run' }),
    seed: 1,
    count,
    recordsStalls: true,
  };
  async function start(_, id) {
    const host = new ClientHost(
      id,
      () => {},
      networks ? { address: `10.77.128.${id + 1}`, routes: [], allowed: [] } : undefined,
    );
    const addresses = { endpoints: ['127.0.0.1:1', '127.0.0.1:2'], routes: {} };
    const client = new ConnectedClient(
      id,
      driver,
      { store: {}, link: noLink, host, addresses, close: () => host.close() },
      setting,
    );
    context.onTestFinished(() => client.close());
    const events = [];
    client.onProgramEvent = (event) => events.push(event);
    await client.prepare();
    await client.start(new AbortController().signal);
    return {
      client,
      events,
      notes,
      program: driver.program,
      output: () => outputs[`c${id}-adapter`] ?? '',
      campaign: (key = 'k', signal = new AbortController().signal) => client.store.campaign(key, 'owner', 1, signal),
      leads: () => client.store.leads('k', 'owner'),
      resign: () => client.store.resign('k', 'owner'),
    };
  }
  return Promise.all(Array.from({ length: count }, start));
}
