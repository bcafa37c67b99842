import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { isRunning } from '../../adapters/processes/table.ts';
import { newFolder } from '../testing/run-cli.ts';
import { startCopies } from './testing/start-copy.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });
const idle = 'while :; do sleep 0.05; done';
const numberAfter = (word, output) => Number(new RegExp(`${word} (\\d+)`).exec(output)[1]);

/** A file for which a script can wait. */
function cue() {
  const path = join(newFolder(), 'cue');
  return { wait: `until rm ${path} 2>/dev/null; do sleep 0.02; done`, give: () => writeFileSync(path, ''), path };
}

test('values reach it as variables, and both streams are one terminal', async (context) => {
  const start = `test -t 1 && test -t 2 && echo "$ENDPOINT|$ENDPOINTS|$KEY|$CLIENT|$PEERS|$TTL_MS|$POOL_SIZE" >&2
    printf '\\033[32mbecame\\033[0m leader\\r\\n'; ${idle}`;
  const settings = { 'pool-size': '$(false) "2"', key: 'not the key' };
  const [, copy] = await startCopies(context, { start, won: '^became leader$' }, { count: 3, settings });
  expect(await copy.campaign()).toEqual({ ttlMs: 60_000 });
  expect(copy.output()).toContain(
    '127.0.0.1:1|127.0.0.1:1 127.0.0.1:2|fencepost-run-k|c1|fencepost-c0 fencepost-c2|60000|$(false) "2"\n',
  );
});

test('on kubernetes it has a KUBECONFIG', async (context) => {
  const start = `cat "$KUBECONFIG"; echo '# became leader'; ${idle}`;
  const options = { ca: 'certificate', token: 'a: b', namespace: 'default' };
  const [copy] = await startCopies(context, { start }, { store: { backend: 'kubernetes' }, options });
  await copy.campaign();
  expect(parse(copy.output())).toMatchObject({
    clusters: [{ cluster: { server: 'https://127.0.0.1:1', 'certificate-authority-data': btoa('certificate\n') } }],
    users: [{ user: { token: 'a: b' } }],
  });
});

test('copies listen on the same port, and reach each other by name', async (context) => {
  const script = `net.createServer((socket) => socket.end(os.hostname())).listen(7000);
    const ask = () => net.connect(7000, process.env.PEERS).on('data', (name) => console.log('became leader beside ' + name)).on('error', () => setTimeout(ask, 20));
    ask()`;
  const copies = await startCopies(
    context,
    { start: 'exec node -e "$SCRIPT"' },
    { count: 2, networks: true, settings: { script } },
  );
  await Promise.all(copies.map((copy) => copy.campaign()));
  expect(copies.map((copy) => /beside (.*)/.exec(copy.output())[1])).toEqual(['fencepost-c1', 'fencepost-c0']);
});

test('prepare runs once, and setup once for each copy, whose folder outlasts a crash', async (context) => {
  const fields = {
    prepare: 'echo prepared',
    setup: 'echo "set up"; echo "$KEY" >> "$CLIENT_DIR/keys"',
    start: `echo became leader of $(cat "$CLIENT_DIR/keys"); ${idle}`,
  };
  const [copy, other] = await startCopies(context, fields, { count: 2 });
  await copy.campaign('a');
  expect(await copy.client.kill()).toBe(true);
  await copy.client.running(new AbortController().signal);
  await copy.campaign('a');
  await Promise.all([copy.campaign('b'), other.campaign('b')]);
  const said = (one) => one.output().match(/prepared|set up|(?<=became leader of fencepost-run-).*/g);
  expect([said(copy), said(other)]).toEqual([
    ['prepared', 'set up', 'a', 'a', 'set up', 'b'],
    ['set up', 'b'],
  ]);
});

test('a copy that has lost runs on, and a loss between two looks is not missed', async (context) => {
  const { wait, give } = cue();
  const start = `echo became leader $$; ${wait}; printf 'lost it\\nworked\\nbecame leader\\n'; ${idle}`;
  const [copy] = await startCopies(context, { start, lost: 'lost it', work: 'worked' });
  await copy.campaign();
  expect(await copy.leads()).toBe(true);
  give();
  await eventually(() => expect(copy.output()).toMatch(/worked\nbecame leader/));
  expect(await copy.leads()).toBe(false);
  await copy.resign();
  await copy.campaign();
  expect([await copy.leads(), await isRunning(numberAfter('leader', copy.output()))]).toEqual([true, true]);
  expect(copy.events.filter(({ f }) => f === 'work')).toEqual([{ f: 'work', key: 'k', value: { text: 'worked' } }]);
});

test('an exit ends the term and what the copy left running, and it is started again', async (context) => {
  const { wait, give } = cue();
  const start = `setsid sleep 1000 & echo became leader with $!; ${wait}; exit 3`;
  const [copy] = await startCopies(context, { start, lost: 'no such line' });
  await copy.campaign();
  give();
  await eventually(() => expect(copy.output().match(/became leader/g)).toHaveLength(2));
  expect([await copy.leads(), await isRunning(numberAfter('with', copy.output()))]).toEqual([false, false]);
  expect(copy.events).toContainEqual({ f: 'copy', key: 'k', value: { state: 'exited', how: 'exited with code 3' } });
  expect(copy.notes).toEqual([
    expect.stringMatching(/has matched lost: "no such line"; it last printed "became leader/),
  ]);
});

const graceful = `sh -c 'trap "echo released; exit" TERM; echo became leader $$; ${idle}'`;

test.for([
  ['that it execs', `exec ${graceful}`],
  ['behind a shell', `${graceful}; echo never`],
  ['in the background', `setsid ${graceful} &`],
])('SIGTERM reaches a program %s', async ([, start], context) => {
  const [copy] = await startCopies(context, { start });
  await copy.campaign();
  await copy.resign();
  expect(copy.output().match(/became leader|released|never/g)).toEqual(['became leader', 'released']);
  expect(await isRunning(numberAfter('leader', copy.output()))).toBe(false);
});

test('one that ignores SIGTERM is killed after a TTL', async (context) => {
  const [copy] = await startCopies(context, { start: `trap '' TERM; echo became leader $$; ${idle}`, 'ttl-ms': 200 });
  await copy.campaign();
  await copy.resign();
  expect([await isRunning(numberAfter('leader', copy.output())), copy.notes]).toEqual([
    false,
    [expect.stringContaining('SIGKILL')],
  ]);
});

test('the command leads says when it wins and loses', async (context) => {
  const { path, give } = cue();
  const [copy] = await startCopies(context, {
    start: idle,
    won: undefined,
    leads: `test -e ${path} -a "$CLIENT" = c0`,
  });
  const cancel = new AbortController();
  const refused = copy.campaign('k', cancel.signal);
  await eventually(() => expect(copy.events.at(-1).value.state).toBe('running'));
  cancel.abort();
  expect(await refused).toBeNull();
  give();
  await copy.campaign();
  expect(await copy.leads()).toBe(true);
  rmSync(path);
  expect(await copy.leads()).toBe(false);
});

test.for([
  ['short lines', 'yes | head -c 500000'],
  ['one long line', "head -c 3000000 /dev/zero | tr '\\0' x; echo"],
])('a flood of %s hides no line', async ([, flood], context) => {
  const [copy] = await startCopies(context, { start: `${flood}; echo became leader; ${idle}` });
  expect(await copy.campaign()).not.toBeNull();
});

test('a line that is older than its arrival is reported', async (context) => {
  const start = `sleep 0.2; at=$(date -u +%FT%T.%NZ); sleep 0.3; echo "$at became leader"; ${idle}`;
  const [copy] = await startCopies(context, { start, 'ttl-ms': 1000 });
  await copy.campaign();
  expect(copy.events.find(({ f }) => f === 'late').value.ms).toBeGreaterThan(290);
});

test.for([
  [{ lost: 'leader' }, 'won and lost both match the line'],
  [{ setup: 'echo no table; exit 4' }, 'setup exited with code 4; it last printed "no table"'],
  [{ leads: 'no-such-command' }, 'leads could not be run'],
])('%j ends the run', async ([fields, message], context) => {
  const [copy] = await startCopies(context, { start: `echo became leader; ${idle}`, ...fields });
  expect(await copy.campaign()).toBeNull();
  expect(copy.client.malfunction.reason.message).toContain(message);
});
