import { noop } from 'cockatiel';
import { Etcd3 } from 'etcd3';
import type { Address, Connection } from '../backend.ts';

/** A client of one member that sends each request at most once. By default, etcd3 sends it up to four times. */
export function dial(connection: Connection, member: Address): Etcd3 {
  const { host, port } = connection.route(member);
  return new Etcd3({
    hosts: `${host}:${port}`,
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
    },
  });
}
