// An adapter for one client, which does what `--set act=NAME` says in the place of its tenth call of get.
import { execSync } from 'node:child_process';
import { writeSync } from 'node:fs';
import { createServer } from 'node:net';

const never = () => new Promise(() => {});

const acts = {
  hang: never,
  undefined: () => undefined,
  throwLater: () => setTimeout(() => Promise.reject(new Error('renewal failed')), 1) && null,
  exit: () => process.exit(0),
  hookAndCancel() {
    process.on('SIGTERM', () => process.exit(0));
    process.on('exit', () => process.exit(0));
    process.once('exit', () => (process.exitCode = 0));
    setTimeout(() => process.kill(process.pid, 'SIGTERM'), 10);
    return 'a value that nobody wrote';
  },
  spin() {
    for (;;);
  },
};

export default async ({ options: { act } }) => {
  console.log('chatter on standard output');
  writeSync(1, 'straight to descriptor 1, ');
  execSync('printf "from a child"', { stdio: 'inherit' });
  createServer().listen(0, '127.0.0.1');
  setInterval(() => process.stdout.write('more chatter\n'), 50);
  if (act === 'hangAtStart') await never();
  if (act === 'throwAtStart') throw new Error('no such host');
  if (act === 'noStore') return { fetch() {} };

  const values = new Map();
  let reads = 0;
  return {
    get: (key) => (++reads === 10 && act in acts ? acts[act]() : (values.get(key) ?? null)),
    tryAcquire(key, expected, next) {
      if (act === 'alwaysThrow') throw new TypeError('cas is not a function');
      const matches = (values.get(key) ?? null) === expected;
      if (matches && act !== 'lieAndHangInClose') values.set(key, next);
      return act === 'number' ? Number(matches) : matches;
    },
    close: () => (/hangInClose/i.test(act) ? never() : undefined),
  };
};
