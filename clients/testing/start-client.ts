import { ClientHost } from '../../cluster/client-host/host.ts';
import { realClock } from '../../cluster/clock.ts';
import { noLink } from '../../cluster/testbed.ts';
import { ConnectedClient } from '../connected-client.ts';
import { driverOf } from '../driver.ts';
import { FaultTimes } from '../fault-times.ts';
import { newKeyPrefix } from '../key-prefix.ts';

/** One client in a process of its own, with no run around it. It is closed when the test of `context` ends. */
export async function startClient(
  context,
  code,
  settings,
  { store = {}, link = noLink, movableClock, ...limits } = {},
) {
  const [output, stalls, clock] = [{ text: '' }, [], realClock()];
  const spec = { name: 'test', code, settings, limits: { startupMs: 60_000, hangMs: 60_000, ...limits } };
  const host = new ClientHost(0, () => {});
  const faults = new FaultTimes(() => clock.now());
  const client = new ConnectedClient(
    0,
    driverOf(spec, 'linked'),
    { store, link, host, close: () => host.close() },
    {
      testbed: {},
      context: { log: (_, text) => (output.text += text) },
      use: {},
      clock,
      faults,
      prefix: newKeyPrefix({}),
      seed: 1,
      count: 1,
      movableClock,
      recordsStalls: true,
    },
  );
  context.onTestFinished(() => client.close());
  client.onStall = (ms) => stalls.push(ms);
  await client.prepare();
  return { client, methods: await client.start(new AbortController().signal), faults, stalls, output };
}
