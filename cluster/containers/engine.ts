import { once } from 'node:events';
import { connect } from 'node:net';
import type { ContainerRuntimeClient } from 'testcontainers';

export type Engine = ContainerRuntimeClient;
export type Docker = Engine['container']['dockerode'];
export type Container = ReturnType<Docker['getContainer']>;

const timeoutMs = 4000;
const silent = `it gave no answer within ${timeoutMs / 1000} s`;

const causes: Record<string, string> = {
  ENOENT: 'there is no such socket',
  ECONNREFUSED: 'nothing listens there',
  EACCES: 'this user may not open the socket',
  ABORT_ERR: silent,
};

/** What is wrong at an engine's address, if anything is. Any reply will do, since one that wants TLS refuses this. */
async function probe(address: string): Promise<string | undefined> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === 'npipe:') return undefined;
  if (!url || !/^(unix|tcp|https?):$/.test(url.protocol)) return 'only unix://, tcp:// and npipe:// are supported';
  const socket = url.protocol === 'unix:' ? connect(url.pathname) : connect(Number(url.port || 2375), url.hostname);
  try {
    socket.resume().write('GET /_ping HTTP/1.0\r\n\r\n');
    await once(socket, 'end', { signal: AbortSignal.timeout(timeoutMs) });
    return undefined;
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    return code === 'ECONNRESET' ? undefined : (causes[code] ?? message);
  } finally {
    socket.destroy();
  }
}

/**
 * The engine that testcontainers finds. We probe its address first, because it never says why it found none, waits for ever on one
 * that hangs, and passes over a dead `DOCKER_HOST` for another engine.
 */
export async function findEngine(): Promise<Engine> {
  const { DOCKER_HOST } = process.env;
  const usual = process.platform === 'win32' ? 'npipe:////./pipe/docker_engine' : 'unix:///var/run/docker.sock';
  const address = DOCKER_HOST || usual;
  const trouble = await probe(address);
  const failure = new Error(`${address}: ${trouble ?? 'it does not answer as a Docker engine does'}`);
  if (trouble !== undefined && (DOCKER_HOST || trouble === silent)) throw failure;
  const { getContainerRuntimeClient } = await import('testcontainers');
  return getContainerRuntimeClient().catch(() => Promise.reject(failure));
}

/** The engine's own words, without the HTTP around them. */
export function causeOf(error: unknown): string {
  const { name, json, message } = error as Error & { json?: { message?: string } };
  return name === 'AbortError'
    ? 'it was interrupted'
    : (json?.message ?? message.replace(/^\(HTTP code.*? - /, '')).trim();
}
