import type { Backend } from '../../adapters/backend.ts';
import type { RunContext, Testbed } from '../../cluster/testbed.ts';
import { noLink } from '../../nemesis/cluster.ts';
import { offeredMethods } from './adapter/connections.ts';
import type { AdapterTestbed, UserAdapter } from './adapter/user-adapter.ts';

/** The backend with the cluster sizes that a user's adapter gets. */
export const withoutOwnClient = (backend: Backend): Backend => ({
  ...backend,
  sizes: backend.sizesForAdapters ?? backend.sizes,
});

/** The same testbed, with the user's adapter as every client. */
export function withAdapter(testbed: Testbed, user: UserAdapter, context: RunContext): AdapterTestbed {
  const adapted = { ...testbed, adapter: { ...user, ...context, connect: testbed.connect.bind(testbed) } };
  return {
    ...adapted,
    connect: async () => ({ store: await offeredMethods(adapted, [{} as never]), link: noLink, close: async () => {} }),
  };
}
