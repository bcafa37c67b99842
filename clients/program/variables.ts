import { stringify } from 'yaml';
import type { AdapterContext } from '../../adapters/contract.ts';
import { optionVariables } from '../../adapters/file/variables.ts';
import type { Variables } from './site.ts';

/** What tells one copy from another. */
export interface CopyIdentity {
  key: string;
  name: string;
  folder: string;
  /** The host names of the copies that compete with it. */
  peers: readonly string[];
  ttlMs: number;
}

/** The commands of a program file get these. An option cannot replace one of ours. */
export const variablesOf = ({ endpoints, options }: AdapterContext, copy: CopyIdentity): Variables => ({
  // A terminal must not bring colours or a pager with it.
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  ...optionVariables(options),
  ENDPOINT: endpoints[0] ?? '',
  ENDPOINTS: endpoints.join(' '),
  KEY: copy.key,
  CLIENT: copy.name,
  CLIENT_DIR: copy.folder,
  PEERS: copy.peers.join(' '),
  TTL_MS: String(copy.ttlMs),
});

/** Leads a Kubernetes client to its own API server, through its link. */
export function kubeconfigOf({ endpoints, options: { ca, token, namespace } }: AdapterContext): string {
  const name = 'fencepost';
  const cluster = { server: `https://${endpoints[0]}`, 'certificate-authority-data': ca && btoa(`${ca}\n`) };
  return stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    'current-context': name,
  });
}
