import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { DataClient } from 'nacos-config';
import { group, tenantOf } from './config-api.ts';
import type { NacosSession } from './session.ts';
import type { Follower } from './watch.ts';

/** What the SDK passes to its HTTP client. */
interface SdkCall {
  method: string;
  data: string | Record<string, string>;
  headers: Record<string, string>;
  timeout: number;
}

/** Closing the SDK removes its worker's error listener, and a request that is still open then crashes the process. */
class ClosableClient extends DataClient {
  override close(): void {
    const worker = this.getClient();
    super.close();
    worker.on?.('error', () => {});
  }
}

export interface Sdk {
  read(dataId: string): Promise<string | null>;
  publish(dataId: string, content: string): Promise<boolean>;
  remove(dataId: string): Promise<boolean>;
  follower: Follower;
}

/**
 * The npm `nacos` client as a subject under test, with its retries and its snapshots on disk. Only its sockets are
 * ours: left to itself it checks no certificate, quotes the password in its errors, and cannot end a long poll.
 */
export function sdk(session: NacosSession, namespace: string, timeoutMs: number, closed: AbortSignal): Sdk {
  const cacheDir = mkdtempSync(join(tmpdir(), 'fencepost-nacos-'));
  closed.addEventListener('abort', () => rmSync(cacheDir, { recursive: true, force: true, maxRetries: 3 }));

  function open(signal: AbortSignal): DataClient {
    async function request(url: string, { method, data, headers, timeout }: SdkCall) {
      // The SDK retries without a pause, and would starve everything else in the process.
      await setImmediate();
      // This is the one error after which it gives up.
      if (signal.aborted) throw Object.assign(new Error('the client is closed'), { code: 'ENOTFOUND' });
      const path = new URL(url).pathname.replace('/nacos', '');
      const form = Object.fromEntries(new URLSearchParams(data));
      const reply = await session.send({ method, path, form, headers, timeoutMs: timeout, signal });
      return { status: reply.status, headers: reply.headers, data: reply.body };
    }
    // `NacosConfigClient` wraps this class, and would share it between all clients through port 7777.
    const client = new ClosableClient({
      serverAddr: 'nacos',
      namespace: tenantOf(namespace),
      requestTimeout: timeoutMs,
      cacheDir,
      // Without these it would look for the user's Alibaba Cloud keys in the environment.
      accessKey: 'none',
      secretKey: 'none',
      httpclient: { request },
    });
    // It reports here the failures that it hides from its caller.
    client.on('error', () => {});
    signal.addEventListener('abort', () => client.close());
    return client;
  }

  /** The SDK throws only its last attempt's error, which says nothing of the attempts before. */
  function unknown(error: Error & { body?: string }): never {
    throw new Error(error.body ?? error.message);
  }

  const client = open(closed);
  return {
    read: (dataId) => client.getConfig(dataId, group, {}).catch(unknown),
    publish: (dataId, content) => client.publishSingle(dataId, group, content).catch(unknown),
    remove: (dataId) => client.remove(dataId, group, {}).catch(unknown),
    follower(state) {
      const watcher = open(state.signal);
      function subscribe(dataIds: Iterable<string>): void {
        for (const dataId of dataIds) {
          watcher.subscribe({ dataId, group }, (content: string | null) => state.report(dataId, content));
        }
      }
      subscribe(state.latest.keys());
      return (_, added) => subscribe(added);
    },
  };
}
