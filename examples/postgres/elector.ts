// fencepost run --backend postgres --adapter examples/postgres/elector.ts --workload election
// With --set pgbouncer=transaction, clients share the server's sessions, and so their locks.
import type { AdapterFactory } from 'fencepost';
import { Client } from 'pg';
import { sessionElector } from '../backends/session-elector.ts';

/** The leader holds an advisory lock, which PostgreSQL frees the moment that the connection breaks. */
const adapter: AdapterFactory = ({ endpoints, options: { user, password, database } }) =>
  sessionElector(
    (key) => {
      const [host, port] = endpoints[0].split(':');
      const client = new Client({ host, port: Number(port), user, password, database });
      // The next query reports the error.
      client.on('error', () => {});
      const connected = client.connect();
      async function select<Value>(expression: string, ...values: string[]): Promise<Value> {
        await connected;
        return (await client.query<{ value: Value }>(`select ${expression} as value`, values)).rows[0].value;
      }
      return {
        async tryLock() {
          if (!(await select<boolean>('pg_try_advisory_lock(hashtext($1))', key))) return undefined;
          // The position of a committed record in the write-ahead log only ever rises.
          return BigInt(await select<string>(`pg_logical_emit_message(true, 'token', '') - '0/0'::pg_lsn`));
        },
        renew: () => select<boolean>('true'),
        close: () => client.end(),
      };
    },
    (ttlMs) => (2 * ttlMs) / 3,
  );

export default adapter;
