// An elector that always wins, except on a key that ends in "taken", and that does what `--set act=NAME` says.
// With `--set trace=FOLDER` a background task adds its wall time to a file there, named by the process's id, every 10 ms.
import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, writeSync } from 'node:fs';

const never = () => new Promise(() => {});

function block(ms) {
  for (const end = performance.now() + ms; performance.now() < end;);
  return true;
}

const acts = {
  exit: { leads: () => process.exit(0) },
  wrongLeads: { leads: () => 1 },
  wrongGrant: { campaign: () => true },
  dateAsGrant: { campaign: () => new Date() },
  wrongTtl: { campaign: () => ({ ttlMs: NaN }) },
  throwLater: { leads: () => Boolean(setTimeout(() => Promise.reject(new Error('renewal failed')))) },
  spin: { leads: () => block(Infinity) },
  stall: { leads: () => block(400) },
  hangInResign: { resign: never },
  deaf: { campaign: never, close: () => (void Promise.reject(new Error('closed under a campaign')), never()) },
  writeToOne: {
    leads() {
      writeSync(1, '\n{"fencepost":1,"id":1,"result":false}\n');
      execSync('printf "from a child"', { stdio: 'inherit' });
      return true;
    },
  },
  noResign: { resign: undefined },
  ...Object.fromEntries(
    ['campaign', 'leads', 'resign'].map((method) => [
      `${method}Throws`,
      { [method]: () => Promise.reject(new Error('not implemented')) },
    ]),
  ),
};

export default async ({ options: { act, trace }, store }) => {
  process.stdout.write('no line break, ');
  if (trace) setInterval(() => appendFileSync(`${trace}/${process.pid}`, `${+new Date()}\n`), 10);
  if (act === 'useStore') {
    const unwatch = await store.watch('seen/', (key, value) => console.log(`saw ${key}=${value}`));
    await store.put('seen/a', String((await store.getWithPrefix('')).size));
    unwatch();
    await store.put('seen/b', 'late');
    await store.delete('a').catch((error) => console.log(`${error.name}: ${error.message}`));
    console.log(typeof (await store.acquire('a', 'me', 500)).token);
  }
  return {
    campaign: (key, owner, ttlMs, signal) =>
      key.endsWith('taken') ? once(signal, 'abort').then(() => null) : { token: 2n ** 60n, ttlMs: 2 * ttlMs, block },
    leads: () => true,
    async resign() {},
    ...acts[act],
  };
};
