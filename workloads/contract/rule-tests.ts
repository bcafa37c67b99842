import type { MetaStore } from '../../adapters/contract.ts';
import type { Rule } from '../../checker/guarantees/contract/rules.ts';
import type { Client } from '../client.ts';
import type { RuleCalls } from './rule-calls.ts';

/** Two clients, which are the same one if the run has no other, and all of them. */
export interface RuleClients {
  a: Client;
  b: Client;
  all: readonly Client[];
}

export interface RuleTest {
  /** The methods without which the rule is not supported, besides `get`. */
  needs: readonly (keyof MetaStore)[];
  /** How often it runs, if more than once. A race or a stale read shows only some of the time. */
  repeats?: number;
  run(calls: RuleCalls, clients: RuleClients): Promise<void>;
}

/** Keys that differ only in `/`, `#` or `.`, and what adapters commonly turn those into. */
const lookalikes = ['/', '#', '.', '_', '-', ':', '', '__', '%2F', '%23', '%2E', '_2F', '_23', '_2f', '.2F']
  .map((separator) => `x${separator}y`)
  .concat('x#z', 'X/y');

/** The same letter composed and decomposed, two that are both `?` in Latin-1, and two that share a surrogate. */
const unicodeKeys = ['\u00e9', 'e\u0301', '键', '值', '🔑', '🔒'];
const unicodeText = ' ключ 键 \u00e9 e\u0301 🔑 "%20+&=\\\r\n\t ';

/** Past the 64 KiB of a SQL `TEXT` column, and within the default limits of etcd, Nacos and ZooKeeper. */
const large = Array.from({ length: 10_000 }, (_, n) => `${n},`.padStart(10, '0')).join('');

/** Writes each key its own value, and only then reads them, so that two keys stored as one show. */
async function keepsApart(calls: RuleCalls, { a, b }: RuleClients, names: readonly string[]): Promise<void> {
  await calls.put(a, 'plain', 'plain');
  for (const [n, name] of names.entries()) await calls.put(a, name, `v${n}`);
  for (const name of names) await calls.get(b, name);
  await calls.scan(b, '');
}

/**
 * In the order in which they run: each call is tried on plain keys and values before another rule relies on it.
 * A test whose keys or values a store may refuse begins with an ordinary write, to show that the store is up.
 */
export const ruleTests: Record<Rule, RuleTest> = {
  'fresh-reads': {
    needs: ['put'],
    repeats: 3,
    async run(calls, { a, b }) {
      await calls.get(b, 'k');
      await calls.put(a, 'k', 'one');
      await calls.get(a, 'k');
      await calls.get(b, 'k');
      await calls.put(b, 'k', 'two');
      await calls.get(a, 'k');
    },
  },
  'conditional-writes': {
    needs: ['tryAcquire'],
    async run(calls, { a, b }) {
      await calls.cas(a, 'k', null, 'one');
      await calls.cas(b, 'k', null, 'late');
      await calls.cas(b, 'k', 'other', 'wrong');
      await calls.cas(b, 'k', 'one', 'two');
      await calls.cas(a, 'k', 'one', 'stale');
      await calls.create(a, 'k', 'again');
      await calls.get(a, 'k');
      await calls.create(a, 'new', 'first');
      await calls.create(b, 'new', 'second');
      await calls.create(a, 'new', 'first');
      await calls.get(b, 'new');
    },
  },
  'delete-result': {
    needs: ['put', 'delete'],
    async run(calls, { a, b }) {
      await calls.delete(a, 'never');
      await calls.put(a, 'k', 'one');
      await calls.delete(b, 'k');
      await calls.delete(a, 'k');
      await calls.get(a, 'k');
    },
  },
  'cas-after-delete': {
    needs: ['put', 'delete', 'tryAcquire'],
    async run(calls, { a, b }) {
      await calls.put(a, 'k', 'one');
      await calls.delete(b, 'k');
      await calls.cas(a, 'k', 'one', 'revived');
      await calls.cas(b, 'k', null, 'two');
      await calls.get(a, 'k');
    },
  },
  'one-creator': {
    needs: ['putIfAbsent'],
    repeats: 20,
    async run(calls, { b, all }) {
      await calls.race(all.map((client) => calls.create(client, 'k', `c${client.id}`)));
      await calls.getOnce(b, 'k');
    },
  },
  'one-cas-winner': {
    needs: ['put', 'tryAcquire'],
    repeats: 10,
    async run(calls, { a, b, all }) {
      await calls.put(a, 'k', 'one');
      await calls.race(all.map((client) => calls.cas(client, 'k', 'one', `c${client.id}`)));
      await calls.race(all.map((client) => calls.cas(client, 'new', null, `n${client.id}`)));
      await calls.getOnce(b, 'k');
    },
  },
  'empty-values': {
    needs: ['put'],
    async run(calls, { a, b }) {
      await calls.put(a, 'k', 'one');
      await calls.get(b, 'k');
      await calls.put(a, 'k', '');
      await calls.get(b, 'k');
      await calls.create(b, 'k', 'created');
      await calls.cas(b, 'k', null, 'claimed');
      await calls.cas(b, 'k', '', 'two');
      await calls.cas(b, 'never', '', 'matched');
      await calls.get(b, 'never');
    },
  },
  'prefix-scans': {
    needs: ['put', 'getWithPrefix'],
    async run(calls, { a, b }) {
      await calls.scan(b, 'none');
      for (const name of ['p', 'p1', 'p_2', 'px3', 'q4', 'xp5']) await calls.put(a, name, `of ${name}`);
      await calls.put(b, 'p6', 'of p6');
      // Only the writer reads the key, so that the scanner cannot have learnt of it in any other way.
      await calls.get(a, 'p1');
      await calls.scan(b, 'p');
      // Wildcards of SQL, regular expressions and globs.
      for (const pattern of ['p_', 'p.', 'p*']) await calls.scan(b, pattern);
      await calls.delete(a, 'q4');
      await calls.scan(b, 'q');
    },
  },
  'distinct-keys': { needs: ['put'], run: (calls, clients) => keepsApart(calls, clients, lookalikes) },
  unicode: {
    needs: ['put'],
    async run(calls, clients) {
      await calls.put(clients.a, 'k', 'one');
      await calls.put(clients.a, 'text', unicodeText);
      await calls.get(clients.b, 'text');
      await calls.cas(clients.b, 'text', unicodeText.normalize(), 'normalized');
      await calls.cas(clients.b, 'text', unicodeText, 'two');
      await keepsApart(calls, clients, unicodeKeys);
    },
  },
  'large-values': {
    needs: ['put'],
    async run(calls, { a, b }) {
      await calls.put(a, 'k', 'one');
      await calls.put(a, 'large', large);
      await calls.get(b, 'large');
      await calls.cas(b, 'large', `${large.slice(0, -1)}!`, 'nearly');
      await calls.cas(b, 'large', large, 'two');
    },
  },
};
