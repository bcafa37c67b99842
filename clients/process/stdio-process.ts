import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AdapterContext } from '../../adapters/contract.ts';
import { methods } from '../answers.ts';
import { describeValue } from '../describe.ts';
import type { AdapterInstance, InstanceEvents, Limits } from '../instance.ts';
import type { ProcessTree } from '../../adapters/processes/tree.ts';
import { StallProbe } from './stall-probe.ts';
import { StdioClient } from './stdio-client.ts';

/** In characters. The longest reply that a workload asks for is a hundredth of it. */
const longestLine = 16 * 2 ** 20;
/** How long a process gets to exit by itself once its input has ended, and its last output to arrive. */
const exitMs = 1000;

const known: readonly unknown[] = [...methods, 'close'];

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Most languages have no `undefined`, and send `null` for a missing token or TTL. */
const withoutNulls = (grant: unknown): unknown =>
  isRecord(grant) ? Object.fromEntries(Object.entries(grant).filter(([, value]) => value !== null)) : grant;

/** Not `readline`, which would keep a line that never ends until memory runs out. */
function readLines(stream: Readable, receive: (line: string) => void, overflow: () => void): void {
  let rest = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    const lines = text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop()!;
    lines.forEach(receive);
    if (rest.length <= longestLine) return;
    overflow();
    stream.destroy();
  });
  stream.on('end', () => rest && receive(rest));
}

/** Sends `start`, and answers a store with the methods that the process says it has. */
async function start(client: StdioClient, { endpoints, routes, options }: AdapterContext): Promise<object> {
  const reply = await client.call('start', [{ endpoints, routes, options }]);
  const offered = isRecord(reply) ? reply.methods : undefined;
  if (!Array.isArray(offered) || !offered.every((method) => known.includes(method))) {
    const given = describeValue(offered ?? reply);
    throw new Error(`it answered start with ${given}; expected "methods" of ${known.join(', ')}`);
  }
  const translated: Record<string, (...args: never[]) => Promise<unknown>> = {
    watch: client.watch.bind(client),
    async getWithPrefix(prefix: string) {
      const found = await client.call('getWithPrefix', [prefix]);
      return isRecord(found) ? new Map(Object.entries(found)) : found;
    },
    acquire: (...args: unknown[]) => client.call('acquire', args).then(withoutNulls),
    campaign: (...args: Parameters<StdioClient['campaign']>) => client.campaign(...args).then(withoutNulls),
  };
  return Object.fromEntries(
    offered.map((name: string) => [name, translated[name] ?? ((...args: unknown[]) => client.call(name, args))]),
  );
}

/** A process that has just been spawned, and that speaks the JSON Lines protocol. */
export function stdioProcess(
  group: ProcessTree,
  context: AdapterContext,
  events: InstanceEvents,
  { hangMs }: Limits,
): AdapterInstance {
  const { leader } = group;
  const client = new StdioClient((line) => leader.stdin.write(line), events);
  let probe: StallProbe | undefined;
  let errorOutput = '';
  let disposed = false;

  // A write to a process that has died fails, and its exit says more.
  leader.stdin.on('error', () => {});
  leader.stderr.setEncoding('utf8').on('data', (text: string) => {
    errorOutput = (errorOutput + text).slice(-1000);
    events.log(text);
  });
  readLines(
    leader.stdout,
    (line) => {
      probe?.check();
      client.receive(line);
    },
    () => events.malfunction(`sent a line of more than ${longestLine} characters ${client.during}`),
  );

  const drained = new Promise((resolve) => leader.on('close', resolve));
  const ended = new Promise<string>((resolve) => {
    leader.on('error', (error) => resolve(`could not be run (${error.message})`));
    leader.on('exit', (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`));
  }).then(async (how) => {
    await Promise.race([drained, sleep(exitMs, undefined, { ref: false })]);
    if (disposed) return;
    const lastLine = errorOutput.trim().split('\n').at(-1)?.slice(0, 200);
    events.malfunction(`${how} ${client.during}${lastLine ? `; it last printed "${lastLine}"` : ''}`);
  });

  function measureStalls(store: object): object {
    const { stalled } = events;
    if (!stalled || disposed || !('campaign' in store)) return store;
    const silent = `answered nothing for ${hangMs / 1000} s`;
    const blocked = () => events.malfunction(`${silent} ${client.during}; it must not block while a call is open`);
    // The call with the id 0 was `start`, so there is nothing to cancel.
    probe = new StallProbe({ ping: () => client.call('cancel', [0]), stalled, blocked }, hangMs);
    return store;
  }

  return {
    store: start(client, context).then(measureStalls),
    pause() {
      void group.pause();
      if (probe) probe.paused = true;
      return async () => {
        const landed = await group.resume();
        if (probe) probe.paused = false;
        return landed;
      };
    },
    clue: () => client.strayLine && `it printed ${describeValue(client.strayLine)}, which is no reply`,
    reportStall: () => probe?.check(),
    kill: () => void group.kill(),
    async dispose() {
      disposed = true;
      probe?.stop();
      leader.stdin.end();
      await Promise.race([ended, sleep(exitMs, undefined, { ref: false })]);
      await group.kill();
      await ended;
      for (const stream of [leader.stdin, leader.stdout, leader.stderr]) stream.destroy();
    },
  };
}
