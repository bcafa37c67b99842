import { isIPv6 } from 'node:net';
import { unescape } from 'node:querystring';
import type { Address, Remote } from '../../adapters/backend.ts';

/** One address as the user typed it. */
export interface Endpoint extends Address {
  /** Absent if there was no scheme to say. */
  secure?: boolean;
  user?: string;
  password?: string;
  path: string;
}

type Dialect = Pick<Remote, 'port' | 'schemes' | 'path'>;

/** `URL` is of no use here: people paste passwords with `/`, `#` or `@` unescaped, and it would misread them. */
const parts = /^(?:(?<scheme>[a-z][a-z+-]*):\/\/)?(?:(?<userinfo>.*)@)?(?<places>.*)$/is;
const place = /^(?:\[(?<ipv6>[\da-f:.]+)\]|(?<name>[\w.-]+))(?::(?<port>\d{1,5}))?(?<path>\/[\w/]*)?$/i;

function account(userinfo: string | undefined): Pick<Endpoint, 'user' | 'password'> {
  if (!userinfo) return {};
  const [user, ...rest] = userinfo.split(':').map((part) => unescape(part));
  return { user: user || undefined, password: rest.join(':') || undefined };
}

/** No error quotes what was typed, since a mistyped address may hold a password anywhere. */
export function parseEndpoints(typed: readonly string[], dialect: Dialect): Endpoint[] {
  const [plain, secure] = dialect.schemes;
  const endpoints: Endpoint[] = [];
  const refuse = (reason: string): never => {
    throw new Error(`address ${endpoints.length + 1} of --endpoint ${reason}`);
  };
  for (const url of typed.flatMap((text) => text.split(/,\s*(?=[a-z]+:\/\/)/i))) {
    const { scheme, userinfo, places } = parts.exec(url.trim())!.groups!;
    const lowered = scheme?.toLowerCase();
    if (scheme && !dialect.schemes.includes(lowered))
      refuse(`must start with ${plain}:// or ${secure}://, or with its host`);
    for (const text of places.split(',').flatMap((one) => one.trim() || [])) {
      const { ipv6, name, port = dialect.port, path = '' } = place.exec(text)?.groups ?? {};
      if (!(name ?? isIPv6(ipv6 ?? '')) || !(Number(port) >= 1 && Number(port) <= 65535)) {
        refuse(`is not HOST:PORT, [IPV6]:PORT or a URL such as ${plain}://HOST:${dialect.port ?? 'PORT'}`);
      }
      const trimmed = path.replace(/\/$/, '');
      if (trimmed && !dialect.path?.test(trimmed)) refuse('has a path that means nothing to this backend');
      const address = { host: (name ?? ipv6).toLowerCase(), port: Number(port) };
      if (endpoints.some(({ host, port }) => host === address.host && port === address.port)) refuse('is given twice');
      endpoints.push({
        ...address,
        ...account(userinfo),
        secure: scheme ? lowered === secure : undefined,
        path: trimmed,
      });
    }
  }
  if (endpoints.length === 0) refuse('is empty');
  return endpoints;
}
