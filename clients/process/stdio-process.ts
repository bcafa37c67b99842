import type { Readable, Writable } from 'node:stream';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { AdapterContext } from '../../adapters/contract.ts';
import { methods } from '../../adapters/methods.ts';
import type { ProcessTree } from '../../adapters/processes/tree.ts';
import type { RequestChannel } from '../../adapters/request-channel.ts';
import { mask } from '../../secrets/mask.ts';
import { describeValue } from '../describe.ts';
import type { Instance, Launch } from '../instance.ts';
import { features, isRecord, type Message, type ProtocolEnd } from './protocol.ts';
import { pingIntervalFor, StallProbe } from './stall-probe.ts';
import { StdioClient } from './stdio-client.ts';

/** In characters. The longest reply that a workload asks for is a hundredth of it. */
const longestLine = 16 * 2 ** 20;
/** How long a process gets to exit by itself once its input has ended, and its last output to arrive. */
const exitMs = 1000;
/** How long the lines that a process wrote before it was stopped may take to arrive. */
const drainMs = 50;

const known: readonly unknown[] = [...methods, 'close'];

/** Where a process takes its calls and sends its replies, and the methods that it may call itself. */
interface Wiring {
  input: Writable;
  output: Readable;
  served?: object;
}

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

/** Sends `start`, and returns a store with the methods that the process says it has. */
async function start(end: ProtocolEnd, { endpoints, routes, options }: AdapterContext): Promise<object> {
  const reply = await end.channel.call('start', { endpoints, routes, options });
  const offered = isRecord(reply) ? reply.methods : undefined;
  if (!Array.isArray(offered) || !offered.every((method) => known.includes(method))) {
    const given = describeValue(offered ?? reply);
    throw new Error(`it answered start with ${given}; expected "methods" of ${known.join(', ')}`);
  }
  const listed = [(reply as Message).features].flat();
  const lacking = features.find(({ name, option, value }) => options[option] === value && !listed.includes(name));
  if (lacking && offered.includes('campaign')) {
    const { name, option, value, needs } = lacking;
    throw new Error(
      `${option}=${value} needs ${needs}, but its reply to start has no "${name}" in "features"; ` +
        'if it uses a bridge, copy the one of this release, and see docs/adapters.md',
    );
  }
  return end.remote(offered);
}

/** A process that has just been spawned, and that speaks the JSON Lines protocol. */
export function stdioProcess(
  tree: ProcessTree,
  { context, events, ttlMs = 0, limits: { hangMs } }: Launch,
  { input, output, served }: Wiring = { input: tree.leader.stdin, output: tree.leader.stdout },
): Instance<unknown> & { channel: RequestChannel } {
  const { leader } = tree;
  let probe: StallProbe | undefined;
  function write(line: string): void {
    input.cork();
    input.write(line);
    probe?.ping();
    input.uncork();
  }
  const client = new StdioClient(write, events, served);
  const { channel } = client.end;
  let errorOutput = '';
  let disposed = false;
  let linesHeard = 0;

  // A write to a process that has died fails, and its exit says more.
  input.on('error', () => {});
  leader.stderr.setEncoding('utf8').on('data', (text: string) => {
    errorOutput = (errorOutput + text).slice(-1000);
    events.log(text);
  });
  if (output !== leader.stdout) leader.stdout.setEncoding('utf8').on('data', events.log);
  readLines(
    output,
    (line) => {
      linesHeard++;
      probe?.check();
      client.receive(line);
    },
    () => events.malfunction(`sent a line of more than ${longestLine} characters ${client.during}`),
  );

  const drained = new Promise((resolve) => leader.on('close', resolve));
  const ended = tree.ended.then(async ({ how }) => {
    await Promise.race([drained, sleep(exitMs, undefined, { ref: false })]);
    if (disposed) return;
    const lastLine = mask(errorOutput).trim().split('\n').at(-1)?.slice(0, 200);
    events.malfunction(`${how} ${client.during}${lastLine ? `; it last printed "${lastLine}"` : ''}`);
  });

  function measureStalls(store: object): object {
    const { stalled } = events;
    if (!stalled || disposed || !('campaign' in store)) return store;
    const silent = `answered nothing for ${hangMs / 1000} s`;
    const blocked = () => events.malfunction(`${silent} ${client.during}; it must not block while a call is open`);
    // The call with the id 0 was `start`, so there is nothing to cancel.
    const ping = () => channel.call('cancel', 0);
    const owesAnswer = () => [...channel.open.values()].some(({ method }) => method !== 'campaign');
    probe = new StallProbe({ ping, owesAnswer, stalled, blocked }, pingIntervalFor(ttlMs), hangMs);
    return store;
  }

  async function kill(): Promise<boolean> {
    disposed = true;
    probe?.stop();
    const gone = await tree.kill();
    await ended;
    for (const stream of leader.stdio) stream?.destroy();
    return gone;
  }

  return {
    channel,
    store: start(client.end, context).then(measureStalls),
    pause() {
      // A command that has handed its descriptors to a process outside its tree answers while the tree is stopped.
      let linesBefore: number | undefined;
      void tree
        .pause()
        .then(() => sleep(drainMs))
        .then(() => setImmediate())
        .then(() => (linesBefore = linesHeard));
      if (probe) probe.paused = true;
      return async () => {
        const silent = (linesBefore ?? linesHeard) === linesHeard;
        const stopped = await tree.resume();
        if (probe) probe.paused = false;
        return stopped && silent;
      };
    },
    clue: () => client.strayLine && `it printed ${describeValue(client.strayLine)}, which is no reply`,
    reportStall: () => probe?.check(),
    kill,
    async close() {
      disposed = true;
      probe?.stop();
      input.end();
      await Promise.race([ended, sleep(exitMs, undefined, { ref: false })]);
      await kill();
    },
  };
}
