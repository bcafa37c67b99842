import { createHash } from 'node:crypto';
import { json, type Reply, unexpected } from './http.ts';
import type { NacosSession } from './session.ts';

export const group = 'fencepost';

/** What Nacos's config service offers over HTTP, within one namespace and our group. */
export interface ConfigApi {
  /** Reads the database. */
  read(dataId: string): Promise<string | null>;
  /** Reads the node's cache, as Nacos's own clients do. */
  readCached(dataId: string): Promise<string | null>;
  /** With `casMd5`, returns `false` if Nacos says that the content has another MD5. */
  publish(dataId: string, content: string, casMd5?: string): Promise<boolean>;
  remove(dataId: string): Promise<boolean>;
  /** Searches the database. */
  list(prefix: string): Promise<Listed[]>;
  /** Waits a while for the cache to differ from `known`, and names the configs in which it does. */
  listen?: (known: ReadonlyMap<string, string | null>, signal: AbortSignal) => Promise<string[]>;
}

/** Nacos 2 gives the content, and Nacos 3 its MD5. */
export interface Listed {
  dataId: string;
  content?: string;
  md5?: string;
}

/** Nacos 2 refuses a cached read while it copies a write of that config to its cache. */
export class CacheLocked extends Error {}

export const md5 = (content: string): string => createHash('md5').update(content).digest('hex');

/** The v1 API calls the public namespace by no name. */
export const tenantOf = (namespace: string): string => (namespace === 'public' ? '' : namespace);

/** A search takes one page: a key could slip between two. */
const pageSize = 10_000;
const search = { search: 'blur', pageNo: '1', pageSize: String(pageSize) };

function whole({ pageItems }: { pageItems: Listed[] }): Listed[] {
  if (pageItems.length >= pageSize) throw new Error(`a prefix scan must find fewer than ${pageSize} keys`);
  return pageItems;
}

const casHeader = (casMd5: string | undefined): Record<string, string> => (casMd5 ? { casMd5 } : {});

/** Only this message is a verdict. A follower reports a mismatch just as it reports a write whose fate is open. */
const mismatched = ({ status, body }: Reply): boolean => status === 500 && body.includes('Cas publish fail');

function acknowledged(answer: unknown): true {
  if (answer !== true) throw new Error(`Nacos answered ${JSON.stringify(answer)}`);
  return answer;
}

/** The v1 API: the only one of 2.x that has a CAS, a search and a read of the database. */
function v1(session: NacosSession, namespace: string): ConfigApi {
  const path = '/v1/cs/configs';
  const tenant = tenantOf(namespace);
  const send = (method: string, form: Record<string, string>, headers?: Record<string, string>) =>
    session.send({ method, path, form: { tenant, group, ...form }, headers });
  return {
    async read(dataId) {
      const reply = await send('GET', { dataId, show: 'all' });
      return reply.status === 200 && reply.body === '' ? null : json<{ content: string }>(reply).content;
    },
    async readCached(dataId) {
      const reply = await send('GET', { dataId });
      if (reply.status === 404 && reply.body.includes('config data not exist')) return null;
      if (reply.status === 409) throw new CacheLocked(unexpected(reply).message);
      if (reply.status !== 200) throw unexpected(reply);
      return reply.body;
    },
    async publish(dataId, content, casMd5) {
      const reply = await send('POST', { dataId, content }, casHeader(casMd5));
      return !mismatched(reply) && acknowledged(json(reply));
    },
    remove: async (dataId) => acknowledged(json(await send('DELETE', { dataId }))),
    list: async (prefix) => whole(json(await send('GET', { dataId: `${prefix}*`, ...search }))),
    async listen(known, signal) {
      const configs = [...known].map(([dataId, content]) => {
        const fields = [dataId, group, content === null ? '' : md5(content), ...(tenant ? [tenant] : [])];
        return `${fields.join('\x02')}\x01`;
      });
      const reply = await session.send({
        method: 'POST',
        path: `${path}/listener`,
        form: { tenant, 'Listening-Configs': configs.join('') },
        // The shortest that Nacos holds a poll. A poll that a fault swallowed costs that long.
        headers: { 'Long-Pulling-Timeout': '10000' },
        timeoutMs: 12_000,
        signal,
      });
      if (reply.status !== 200) throw unexpected(reply);
      const changed = decodeURIComponent(reply.body).split('\x01').slice(0, -1);
      return changed.map((config) => config.split('\x02')[0]);
    },
  };
}

function v3(session: NacosSession, namespaceId: string): ConfigApi {
  const admin = '/v3/admin/cs/config';
  const send = (method: string, path: string, form: Record<string, string>, headers?: Record<string, string>) =>
    session.send({ method, path, form: { namespaceId, groupName: group, ...form }, headers });

  function data<Data>(reply: Reply): Data {
    const { code, data } = json<{ code: number; data: Data }>(reply);
    if (code !== 0) throw unexpected(reply);
    return data;
  }
  async function read(path: string, dataId: string): Promise<string | null> {
    const reply = await send('GET', path, { dataId });
    return reply.body.startsWith('{"code":20004,') ? null : data<{ content: string }>(reply).content;
  }
  return {
    read: (dataId) => read(admin, dataId),
    readCached: (dataId) => read('/v3/client/cs/config', dataId),
    async publish(dataId, content, casMd5) {
      const reply = await send('POST', admin, { dataId, content }, casHeader(casMd5));
      return !mismatched(reply) && acknowledged(data(reply));
    },
    remove: async (dataId) => acknowledged(data(await send('DELETE', admin, { dataId }))),
    list: async (prefix) => whole(data(await send('GET', `${admin}/list`, { dataId: `${prefix}*`, ...search }))),
  };
}

export async function configApi(session: NacosSession, namespace: string): Promise<ConfigApi> {
  return ((await session.line()) === 3 ? v3 : v1)(session, namespace);
}
