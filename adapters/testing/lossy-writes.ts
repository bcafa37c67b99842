import { onTestFinished } from 'vitest';
import { Pause } from '../../clients/pause.ts';
import { realClock } from '../../cluster/clock.ts';
import { launch } from '../../cluster/servers/testbed.ts';
import { namespaces } from '../../cluster/namespaces/host.ts';
import { losingReplies } from '../../nemesis/faults/lost-reply.ts';
import { RecordedClient } from '../../runner/run/recording/client.ts';
import { Recorder } from '../../runner/run/recording/recorder.ts';
import { unobserved } from '../../runner/testing/runs.ts';
import { write } from '../../workloads/operations.ts';

/**
 * Starts one real server and writes each key once, with `lost-reply` striking that write. Returns the history's
 * outcome for each, and a connection for asking the server what it got.
 */
export async function lossyWrites(backend, keys) {
  let connection;
  const spied = { ...backend, connect: (given, options) => backend.connect((connection = given), options) };
  const options = backend.options.parse({});
  const testbed = await launch({ ...unobserved, host: namespaces, backend: spied, options, nodes: 1 });
  const opened = await testbed.connect(0);
  const { store, link } = opened;
  onTestFinished(() => opened.close().then(() => testbed.close()));

  const [clock, events] = [realClock(), []];
  const recorder = new Recorder(clock, (line) => events.push(JSON.parse(line)));
  const client = new RecordedClient({ id: 0, held: new Pause() }, store, {
    recorder,
    clock,
    clients: 1,
    patienceMs: 10_000,
    scrub: String,
  });
  for (const key of keys) {
    // With the connection up, the next reply is the write's.
    for (let tries = 0; tries < 50 && (await store.get(key).catch(() => 'failed')) !== null; tries++)
      await clock.sleep(100);
    const heal = link.apply(losingReplies());
    await write(client, key, 'v');
    await heal();
  }
  return { outcomes: events.map(({ type }) => type).filter((type) => type !== 'invoke'), connection };
}
