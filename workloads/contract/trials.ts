import type { MetaStore } from '../../adapters/contract.ts';
import type { Rule } from '../../checker/guarantees/contract/rules.ts';
import type { Client } from '../client.ts';
import type { Session } from './session.ts';

/** Two clients, which are the same one if the run has no other, and all of them. */
export interface Cast {
  a: Client;
  b: Client;
  all: readonly Client[];
}

export interface Trial {
  /** The methods without which the rule is not supported, besides `get`. */
  needs: readonly (keyof MetaStore)[];
  /** How often it runs, if more than once. A race or a stale read shows only some of the time. */
  rounds?: number;
  run(session: Session, cast: Cast): Promise<void>;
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
async function keepsApart(s: Session, { a, b }: Cast, names: readonly string[]): Promise<void> {
  await s.put(a, 'plain', 'plain');
  for (const [n, name] of names.entries()) await s.put(a, name, `v${n}`);
  for (const name of names) await s.get(b, name);
  await s.scan(b, '');
}

/**
 * In the order in which they run: each call is tried on plain keys and values before another rule relies on it.
 * A trial whose keys or values a store may refuse begins with an ordinary write, to show that the store is up.
 */
export const trials: Record<Rule, Trial> = {
  'fresh-reads': {
    needs: ['put'],
    rounds: 3,
    async run(s, { a, b }) {
      await s.get(b, 'k');
      await s.put(a, 'k', 'one');
      await s.get(a, 'k');
      await s.get(b, 'k');
      await s.put(b, 'k', 'two');
      await s.get(a, 'k');
    },
  },
  'conditional-writes': {
    needs: ['tryAcquire'],
    async run(s, { a, b }) {
      await s.cas(a, 'k', null, 'one');
      await s.cas(b, 'k', null, 'late');
      await s.cas(b, 'k', 'other', 'wrong');
      await s.cas(b, 'k', 'one', 'two');
      await s.cas(a, 'k', 'one', 'stale');
      await s.create(a, 'k', 'again');
      await s.get(a, 'k');
      await s.create(a, 'new', 'first');
      await s.create(b, 'new', 'second');
      await s.create(a, 'new', 'first');
      await s.get(b, 'new');
    },
  },
  'delete-result': {
    needs: ['put', 'delete'],
    async run(s, { a, b }) {
      await s.delete(a, 'never');
      await s.put(a, 'k', 'one');
      await s.delete(b, 'k');
      await s.delete(a, 'k');
      await s.get(a, 'k');
    },
  },
  'cas-after-delete': {
    needs: ['put', 'delete', 'tryAcquire'],
    async run(s, { a, b }) {
      await s.put(a, 'k', 'one');
      await s.delete(b, 'k');
      await s.cas(a, 'k', 'one', 'revived');
      await s.cas(b, 'k', null, 'two');
      await s.get(a, 'k');
    },
  },
  'one-creator': {
    needs: ['putIfAbsent'],
    rounds: 20,
    async run(s, { b, all }) {
      await s.race(all.map((client) => s.create(client, 'k', `c${client.id}`)));
      await s.getOnce(b, 'k');
    },
  },
  'one-cas-winner': {
    needs: ['put', 'tryAcquire'],
    rounds: 10,
    async run(s, { a, b, all }) {
      await s.put(a, 'k', 'one');
      await s.race(all.map((client) => s.cas(client, 'k', 'one', `c${client.id}`)));
      await s.race(all.map((client) => s.cas(client, 'new', null, `n${client.id}`)));
      await s.getOnce(b, 'k');
    },
  },
  'empty-values': {
    needs: ['put'],
    async run(s, { a, b }) {
      await s.put(a, 'k', 'one');
      await s.get(b, 'k');
      await s.put(a, 'k', '');
      await s.get(b, 'k');
      await s.create(b, 'k', 'created');
      await s.cas(b, 'k', null, 'claimed');
      await s.cas(b, 'k', '', 'two');
      await s.cas(b, 'never', '', 'matched');
      await s.get(b, 'never');
    },
  },
  'prefix-scans': {
    needs: ['put', 'getWithPrefix'],
    async run(s, { a, b }) {
      await s.scan(b, 'none');
      for (const name of ['p', 'p1', 'p_2', 'px3', 'q4', 'xp5']) await s.put(a, name, `of ${name}`);
      await s.put(b, 'p6', 'of p6');
      // Only the writer reads the key, so that the scanner cannot have learnt of it in any other way.
      await s.get(a, 'p1');
      await s.scan(b, 'p');
      // Wildcards of SQL, regular expressions and globs.
      for (const pattern of ['p_', 'p.', 'p*']) await s.scan(b, pattern);
      await s.delete(a, 'q4');
      await s.scan(b, 'q');
    },
  },
  'distinct-keys': { needs: ['put'], run: (s, cast) => keepsApart(s, cast, lookalikes) },
  unicode: {
    needs: ['put'],
    async run(s, cast) {
      await s.put(cast.a, 'k', 'one');
      await s.put(cast.a, 'text', unicodeText);
      await s.get(cast.b, 'text');
      await s.cas(cast.b, 'text', unicodeText.normalize(), 'normalized');
      await s.cas(cast.b, 'text', unicodeText, 'two');
      await keepsApart(s, cast, unicodeKeys);
    },
  },
  'large-values': {
    needs: ['put'],
    async run(s, { a, b }) {
      await s.put(a, 'k', 'one');
      await s.put(a, 'large', large);
      await s.get(b, 'large');
      await s.cas(b, 'large', `${large.slice(0, -1)}!`, 'nearly');
      await s.cas(b, 'large', large, 'two');
    },
  },
};
