// Servers on the loopback, set up as their owners would and not by our recipes.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll } from 'vitest';

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A folder, and a way to start servers, that last until the current file's tests end. */
export function useServers() {
  const folder = mkdtempSync(join(tmpdir(), 'fencepost-servers-'));
  const running = [];
  afterAll(async () => {
    await Promise.all(running.map((server) => (server.kill('SIGKILL'), server)));
    rmSync(folder, { recursive: true, force: true });
  });

  async function start(command, args, ready) {
    const server = execa(command, args, { cwd: mkdtempSync(join(folder, 'server-')), all: true, reject: false });
    running.push(server);
    let output = '';
    await new Promise((resolve, reject) => {
      server.all.on('data', (text) => ready.test((output += text)) && resolve());
      server.on('exit', () => reject(new Error(`${command} did not start: ${output}`)));
    });
  }

  /** With `tls`, `{ ca, cert, key }`, it speaks nothing else and wants a client certificate. Returns the port. */
  async function redis(lines = [], { tls, sentinel = false } = {}) {
    const port = await freePort();
    const listening = tls
      ? [
          'port 0',
          `tls-port ${port}`,
          `tls-ca-cert-file ${tls.ca}`,
          `tls-cert-file ${tls.cert}`,
          `tls-key-file ${tls.key}`,
          'tls-replication yes',
        ]
      : [`port ${port}`];
    const file = join(folder, `${port}.conf`);
    writeFileSync(file, ['bind 127.0.0.1', ...listening, ...lines].join('\n'));
    await start('redis-server', [file, ...(sentinel ? ['--sentinel'] : [])], /Ready to accept|Sentinel ID/);
    return port;
  }

  async function etcd(tls, flags = []) {
    const [port, peer] = [await freePort(), `http://127.0.0.1:${await freePort()}`];
    const url = `${tls ? 'https' : 'http'}://127.0.0.1:${port}`;
    const args = [
      ...['listen', 'advertise'].map((verb) => `--${verb}-client-urls=${url}`),
      ...['listen', 'initial-advertise'].map((verb) => `--${verb}-peer-urls=${peer}`),
      `--initial-cluster=default=${peer}`,
      '--enable-grpc-gateway=false',
      '--bcrypt-cost=4',
      ...flags,
      ...(tls
        ? [`--cert-file=${tls.cert}`, `--key-file=${tls.key}`, `--trusted-ca-file=${tls.ca}`, '--client-cert-auth']
        : []),
    ];
    await start('etcd', args, /serving (insecure )?client (requests|traffic)/);
    return port;
  }

  return { folder, redis, etcd };
}
