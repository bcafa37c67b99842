import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { spell } from '../../adapters/address.ts';
import type { Connection, Remote } from '../../adapters/backend.ts';
import { addSecrets } from '../../secrets/mask.ts';
import { type Endpoint, parseEndpoints } from './endpoints.ts';

/** `--endpoint` and the flags that go with it, as typed. They may hold a password, so they are never saved. */
export interface ExternalRequest {
  /** A cluster that you run yourself. The next five options go with it. */
  endpoint?: readonly string[];
  user?: string;
  passwordFile?: string;
  cacert?: string;
  cert?: string;
  key?: string;
}

/** All that it takes to reach the user's cluster. */
export interface Access extends Pick<Connection, 'endpoints' | 'credentials' | 'tls' | 'path'> {
  /** The request that leads here again, less the password. */
  saved: ExternalRequest;
}

function read(flag: string, file: string | undefined): string | undefined {
  try {
    return file === undefined ? undefined : new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    // The name stays out, in case what was typed is the secret itself.
    throw new Error(`cannot read the file named by ${flag} (${(error as NodeJS.ErrnoException).code})`);
  }
}

/** What the addresses say of one thing, if they agree. */
function agreed<Value>(what: string, values: (Value | undefined)[]): Value | undefined {
  const distinct = [...new Set(values)].filter((value) => value !== undefined);
  if (distinct.length > 1) throw new Error(`the addresses of --endpoint differ in ${what}; a run has only one`);
  return distinct[0];
}

function passwordIn(file: string | undefined): string | undefined {
  const password = read('--password-file', file)?.replace(/[\r\n]+$/, '');
  if (password === '' || /[\n\0]/.test(password ?? '')) {
    throw new Error('--password-file must hold the password alone, on one line, in UTF-8');
  }
  return password;
}

/** In `--user`, it says that a run had a password. */
const fromEnvironment = '${FENCEPOST_PASSWORD}';

/** The command line comes before the environment. */
function credentialsOf(request: ExternalRequest, endpoints: Endpoint[], scheme: string) {
  // etcdctl's `--user` takes NAME:PASSWORD.
  const [flagUser, ...rest] = request.user?.split(':') ?? [];
  const flagPassword = rest.join(':');
  const urlUser = agreed(
    'their user',
    endpoints.map(({ user }) => user),
  );
  const urlPassword = agreed(
    'their password',
    endpoints.map(({ password }) => password),
  );
  const named = flagUser || (urlPassword && urlUser);
  const user = named || urlUser || process.env.FENCEPOST_USER || '';
  const password =
    urlPassword ||
    flagPassword.replace(fromEnvironment, '') ||
    passwordIn(request.passwordFile) ||
    process.env.FENCEPOST_PASSWORD;
  // A lone word before `@` may be a password, as it is to redis-cli, so it is never repeated.
  if (password) return { named, credentials: { user, password } };
  if (urlUser && scheme === 'redis') return { named, credentials: { user: named || '', password: urlUser } };
  if (flagPassword) throw new Error('secrets are not saved with a run, so set FENCEPOST_PASSWORD in the environment');
  if (user) throw new Error('there is a user but no password; set FENCEPOST_PASSWORD or give --password-file');
  return { named };
}

function tlsOf({ cacert, cert, key }: ExternalRequest, secure: boolean | undefined, schemes: Remote['schemes']) {
  const hasFiles = (cacert ?? cert ?? key) !== undefined;
  if (secure === false && hasFiles)
    throw new Error(`a certificate needs TLS; write ${schemes[1]}:// for ${schemes[0]}://`);
  if (!secure && !hasFiles) return undefined;
  if ((cert === undefined) !== (key === undefined)) throw new Error('--cert and --key go together');
  const tls = { ca: read('--cacert', cacert), cert: read('--cert', cert), key: read('--key', key) };
  // Node would take any text for an authority, and then trust nobody.
  if (tls.ca !== undefined) usable('--cacert is not a PEM certificate', () => new X509Certificate(tls.ca ?? ''));
  usable('--cert and --key are not a PEM certificate and its unencrypted key', () => createSecureContext(tls));
  return tls;
}

function usable(complaint: string, load: () => unknown): void {
  try {
    load();
  } catch (error) {
    throw new Error(`${complaint} (${(error as { reason?: string }).reason ?? 'unreadable'})`);
  }
}

export function accessOf(request: ExternalRequest, remote: Pick<Remote, 'port' | 'schemes' | 'path'>): Access {
  const endpoints = parseEndpoints(request.endpoint ?? [], remote);
  const tls = tlsOf(
    request,
    agreed(
      'their scheme',
      endpoints.map(({ secure }) => secure),
    ),
    remote.schemes,
  );
  const path = agreed(
    'their path',
    endpoints.map((endpoint) => endpoint.path || undefined),
  );
  const { credentials, named } = credentialsOf(request, endpoints, remote.schemes[0]);
  const { passwordFile, cacert, cert, key } = request;
  addSecrets([credentials?.password, tls?.key]);
  const user = credentials && !passwordFile ? `${named ?? ''}:${fromEnvironment}` : named || undefined;
  const endpoint = endpoints.map((address) => `${remote.schemes[tls ? 1 : 0]}://${spell(address)}${path ?? ''}`);
  return {
    endpoints: endpoints.map(({ host, port }) => ({ host, port })),
    credentials,
    tls,
    path,
    saved: { endpoint, user, passwordFile, cacert, cert, key },
  };
}
