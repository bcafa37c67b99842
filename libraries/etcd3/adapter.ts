// The Election of etcd3 for Node. A campaign's `error` event is the documented signal of loss.
import { type Campaign, Etcd3 } from 'etcd3';
import type { AdapterFactory } from 'fencepost';

const adapter: AdapterFactory = ({ endpoints, options: { user: username, password } }) => {
  const etcd = new Etcd3({ hosts: endpoints, auth: password ? { username, password } : undefined });
  let term: { campaign: Campaign; lost: boolean } | undefined;
  return {
    campaign(key, owner, ttlMs, signal) {
      // etcd counts leases in whole seconds, and by default keeps none for less than two.
      const seconds = Math.max(2, Math.ceil(ttlMs / 1000));
      const mine = (term = { campaign: etcd.election(key, seconds).campaign(owner), lost: false });
      mine.campaign.on('error', (error) => {
        mine.lost = true;
        console.error(new Date().toISOString(), String(error));
      });
      return new Promise((answer, fail) => {
        mine.campaign.wait().then(() => answer({ ttlMs: 1000 * seconds }), fail);
        signal.addEventListener('abort', () => answer(null));
      });
    },
    leads: () => !term!.lost,
    resign: async () => term?.campaign.resign(),
    close: () => etcd.close(),
  };
};

export default adapter;
