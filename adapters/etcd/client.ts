import { credentials as channelCredentials, Metadata } from '@grpc/grpc-js';
import { noop } from 'cockatiel';
import { Etcd3 } from 'etcd3';
import { identity, spell } from '../address.ts';
import type { Address, Connection } from '../backend.ts';
import { preliminary } from '../contract.ts';

/** The insides of etcd3 1.1 that we replace, because it has no options for what a proxy in between requires. */
interface Pool {
  hosts: { channelCredentials: unknown }[];
  authenticator: { getMetadata(): Promise<Metadata>; invalidateMetadata(): void };
}

const poolOf = (client: Etcd3): Pool => (client as unknown as { pool: Pool }).pool;

const pem = (text: string | undefined): Buffer | null => (text === undefined ? null : Buffer.from(text));

function anonymous(connection: Connection, member: Address): Etcd3 {
  const { tls } = connection;
  const { servername, checkServerIdentity } = identity(member.host);
  const client = new Etcd3({
    hosts: spell(connection.route(member)),
    faultHandling: { global: noop, host: () => noop },
    // Deadlines are absolute, so each call needs its own.
    defaultCallOptions: ({ isStream }) => (isStream ? {} : { deadline: Date.now() + connection.timeoutMs }),
    grpcOptions: {
      'grpc.enable_retries': 0,
      // Otherwise clients of one address share a connection, and a fault meant for one would strike them all.
      'grpc.use_local_subchannel_pool': 1,
      'grpc.enable_http_proxy': 0,
      'grpc.enable_channelz': 0,
      'grpc.initial_reconnect_backoff_ms': 100,
      'grpc.max_reconnect_backoff_ms': 500,
      'grpc.default_authority': spell(member),
      // gRPC always sends a server name, and an IP address may not be one.
      ...(tls && { 'grpc.ssl_target_name_override': servername ?? 'etcd' }),
    },
  });
  if (tls) {
    poolOf(client).hosts[0].channelCredentials = channelCredentials.createSsl(
      pem(tls.ca),
      pem(tls.key),
      pem(tls.cert),
      { checkServerIdentity },
    );
  }
  return client;
}

/** A client of one member that sends each request at most once. By default, etcd3 sends it up to four times. */
export function dial(connection: Connection, member: Address): Etcd3 {
  const client = anonymous(connection, member);
  const { credentials } = connection;
  if (!credentials) return client;

  // etcd3 would log in over a channel that has none of the options above, and that it never closes.
  async function logIn(name: string, password: string): Promise<Metadata> {
    const door = anonymous(connection, member);
    try {
      const metadata = new Metadata();
      metadata.set('token', (await door.auth.authenticate({ name, password })).token);
      return metadata;
    } catch (error) {
      session = undefined;
      throw error;
    } finally {
      door.close();
    }
  }
  let session: Promise<Metadata> | undefined;
  poolOf(client).authenticator = {
    getMetadata: () => (session ??= preliminary(logIn(credentials.user, credentials.password))),
    invalidateMetadata: () => (session = undefined),
  };
  return client;
}

/** Puts one question to a member, on a connection of its own. */
export async function ask<Answer>(cluster: Connection, address: Address, question: (member: Etcd3) => Promise<Answer>) {
  const member = dial(cluster, address);
  try {
    return await question(member);
  } finally {
    member.close();
  }
}
