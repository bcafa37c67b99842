// Passes on to an adapter all that --endpoint says: the login as options, and TLS and the database through a relay.
import type { Remote, RemoteCluster } from '../../adapters/backend.ts';
import type { Access } from './access.ts';
import { Relays } from './relay.ts';

/** The code that runs in the place of our own client. */
export interface ExternalAdapter {
  /** Of one that we ship, we know what it cannot do. */
  library?: { name: string; logsIn: boolean };
}

/** A path such as `/9`, unless it names the database that every client starts in. */
export const databaseOf = ({ path }: Pick<Access, 'path'>, { relayWithin }: Remote): string | undefined =>
  relayWithin && Number(path?.slice(1)) > 0 ? path : undefined;

/** Throws if some part of `access` would not reach the adapter. `sentinels` are known only once the cluster is inspected. */
export function rejectUnusable(
  { library }: ExternalAdapter,
  access: Omit<Access, 'saved'>,
  remote: Remote,
  sentinels?: RemoteCluster['sentinels'],
): void {
  const { credentials, tls } = access;
  if (library) {
    const adapter = `the adapter of ${library.name}`;
    const advice = `\`fencepost init ${library.name}\` writes it out for you to change`;
    if (credentials && !library.logsIn) throw new Error(`${adapter} cannot log in with a password; ${advice}`);
    if (tls?.cert) throw new Error(`${adapter} cannot present a client certificate; ${advice}`);
    if (sentinels) throw new Error(`${adapter} cannot use your sentinels; give --endpoint the primary itself`);
  }
  const database = databaseOf(access, remote);
  const obstacle = sentinels ? 'asks sentinels where to connect' : tls?.cert && 'presents a client certificate';
  if (database && obstacle) throw new Error(cannotKeep(obstacle, database));
}

const cannotKeep = (obstacle: string, database: string): string =>
  `Fencepost cannot keep an adapter that ${obstacle} in database ${database.slice(1)}; ` +
  `leave out ${database}, and let the adapter choose its database`;

export function optionsOf({ credentials, path }: Omit<Access, 'saved'>, remote: Remote): Record<string, string> {
  return {
    ...(credentials?.user && { user: credentials.user }),
    ...(credentials && { password: credentials.password }),
    ...(path && remote.relayWithin && { database: path.slice(1) }),
  };
}

/** No relay presents a client certificate, since anyone on this machine could then use it. */
export function relaysFor(access: Omit<Access, 'saved'>, remote: Remote, note: (text: string) => void) {
  const tls = access.tls?.cert ? undefined : access.tls;
  const database = databaseOf(access, remote);
  if (!tls && !database) return undefined;
  let said = false;
  return new Relays({
    tls,
    pass: database === undefined ? undefined : (client, server) => remote.relayWithin!(database, client, server),
    refused() {
      if (!said) note(`${cannotKeep('speaks TLS itself', database!)}, or let it connect without TLS`);
      said = true;
    },
  });
}
