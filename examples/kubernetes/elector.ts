// fencepost run --backend kubernetes --adapter examples/kubernetes/elector.ts --workload election
import { randomUUID } from 'node:crypto';
import { type ApiException, CoordinationV1Api, KubeConfig, type V1Lease, V1MicroTime } from '@kubernetes/client-node';
import type { AdapterFactory } from 'fencepost';
import { sessionElector } from '../backends/session-elector.ts';

/** Turns the one HTTP status that is an answer, and no failure, into `undefined`. */
const unless = <Result>(status: number, request: Promise<Result>): Promise<Result | undefined> =>
  request.catch((error: ApiException<unknown>) => (error.code === status ? undefined : Promise.reject(error)));

/** The leader is named in a Lease, which is written by compare-and-set. Its count of transitions is the token. */
const adapter: AdapterFactory = ({ endpoints, options: { ca, token, namespace } }) => {
  const config = new KubeConfig();
  const cluster = { name: 'test', server: `https://${endpoints[0]}`, caData: btoa(ca), skipTLSVerify: false };
  config.loadFromClusterAndUser(cluster, { name: 'test', token });
  const api = config.makeApiClient(CoordinationV1Api);
  /** When this client first saw each Lease as it is now. Another machine's clock is not to be trusted. */
  const seen = new Map<string, { version?: string; at: number }>();

  return sessionElector((key, _owner, ttlMs) => {
    const name = key.toLowerCase().replace(/[^a-z\d]/g, '-');
    const holderIdentity = randomUUID();
    const read = () => unless(404, api.readNamespacedLease({ name, namespace }));

    function write(lease: V1Lease | undefined, changes: V1Lease['spec']): Promise<V1Lease | undefined> {
      const { leaseTransitions } = lease?.spec ?? {};
      const renewed = {
        holderIdentity,
        leaseTransitions,
        leaseDurationSeconds: Math.ceil(ttlMs / 1000),
        renewTime: new V1MicroTime(),
      };
      const body = { metadata: lease?.metadata ?? { name }, spec: Object.assign(renewed, changes) };
      const request = { name, namespace, body };
      return unless(409, lease ? api.replaceNamespacedLease(request) : api.createNamespacedLease(request));
    }

    function isTaken({ metadata, spec }: V1Lease): boolean {
      const version = metadata?.resourceVersion;
      if (seen.get(name)?.version !== version) seen.set(name, { version, at: performance.now() });
      return !!spec?.holderIdentity && performance.now() < seen.get(name)!.at + 1000 * spec.leaseDurationSeconds!;
    }

    async function writeIfOurs(changes: V1Lease['spec']): Promise<boolean> {
      for (;;) {
        const lease = await read();
        if (lease?.spec?.holderIdentity !== holderIdentity) return false;
        if (await write(lease, changes)) return true;
      }
    }

    return {
      async tryLock() {
        const lease = await read();
        if (lease && isTaken(lease)) return undefined;
        const leaseTransitions = (lease?.spec?.leaseTransitions ?? 0) + 1;
        return (await write(lease, { leaseTransitions })) && leaseTransitions;
      },
      renew: () => writeIfOurs({}),
      close: async () => writeIfOurs({ holderIdentity: '' }),
    };
  });
};

export default adapter;
