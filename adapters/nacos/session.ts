import type { Address, Connection } from '../backend.ts';
import { NotApplied, preliminary } from '../contract.ts';
import { type HttpLink, link, type Reply } from './http.ts';

export interface NacosSession extends HttpLink {
  /** Which line of Nacos the node is, asked once. */
  line(): Promise<2 | 3>;
}

const denied = ({ status }: Reply): boolean => status === 401 || status === 403;

/** A link to one node that logs in when the node asks for it. */
export function session(connection: Connection, node: Address): NacosSession {
  const bare = link(connection, node);
  let known: 2 | 3 | undefined;
  let authorization: Record<string, string> = {};

  async function line(): Promise<2 | 3> {
    if (known) return known;
    const reply = await preliminary(bare.send({ method: 'GET', path: '/v3/admin/core/state' }));
    if (reply.status === 200) return (known = 3);
    if (reply.status === 404) return (known = 2);
    // A server that wants TLS answers 400.
    const hint = reply.status === 400 && !connection.tls ? ' (if it speaks TLS, write https://)' : '';
    throw new NotApplied(`HTTP ${reply.status} when asked which version of Nacos it is${hint}`);
  }

  // No reply to a login, and no denial, is ever quoted: Nacos repeats what it was sent.
  async function logIn(): Promise<void> {
    const { credentials } = connection;
    if (!credentials) throw new Error('Nacos wants a user and a password; give --user and set FENCEPOST_PASSWORD');
    const reply = await bare.send({
      method: 'POST',
      path: (await line()) === 3 ? '/v3/auth/user/login' : '/v1/auth/login',
      form: { username: credentials.user, password: credentials.password },
    });
    const token = reply.status === 200 && /"accessToken":"([^"]+)"/.exec(reply.body)?.[1];
    if (!token) throw new Error(`Nacos refused the user name or the password (HTTP ${reply.status})`);
    authorization = { Authorization: `Bearer ${token}` };
  }

  return {
    line,
    close: () => bare.close(),
    async send(request) {
      const attempt = () => bare.send({ ...request, headers: { ...request.headers, ...authorization } });
      const first = await attempt();
      if (!denied(first)) return first;
      // A denied request was never served, so the next is still the only one that can take effect.
      await preliminary(logIn());
      const second = await attempt();
      if (denied(second)) throw new NotApplied(`Nacos does not allow this user to ${request.method} ${request.path}`);
      return second;
    },
  };
}
