// A store for one client, which repeats every secret that it is given in its log, its errors and its answers.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

let secrets;
let calls = 0;

async function start({ options }) {
  secrets = [options.password, options.url, options.token, process.env.FENCEPOST_PASSWORD, ...process.argv.slice(2)];
  secrets = secrets.filter((secret) => secret && !secret.startsWith('--'));
  for (const secret of secrets) {
    process.stderr.write(`using ${secret.slice(0, 2)}`);
    await sleep(10);
    process.stderr.write(`${secret.slice(2)} ${encodeURIComponent(secret)} ${JSON.stringify(secret)}\n`);
  }
  if (options.expected && options.expected !== String(secrets.join().length)) return { error: 'other secrets' };
  if (options.start === 'fail') return { error: `cannot log in with ${secrets.join(' ')}` };
  return { result: { methods: ['get', 'put', 'tryAcquire'] } };
}

function reply(method) {
  const secret = secrets[++calls % secrets.length];
  // The length varies, so that some errors are cut off within the secret.
  if (calls % 7 < 3) return { error: `${'x'.repeat(180 + (calls % 20))} ${secret}` };
  return { result: { get: `denied for ${secret}`, put: null, tryAcquire: true }[method] };
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, args } = JSON.parse(line);
  console.log(JSON.stringify({ fencepost: 1, id, ...(method === 'start' ? await start(args[0]) : reply(method)) }));
}
