import { slot } from '../../../slot.ts';
import type { Campaign } from './campaigns.ts';
import type { Disturbances } from './disturbances.ts';
import type { KeyEvents } from './events.ts';
import { SpanIndex, type TimeSpan } from './time-spans.ts';

/** A time for which one client kept asking for a key: in one campaign that blocked, or in many that were refused. */
export interface Wait extends TimeSpan {
  client: string;
  first: Campaign;
  last: Campaign;
}

/** A client still waits if it campaigns again within this share of the TTL after a refusal or an error. */
const retryShare = 0.5;

export function waitsOf({ campaigns, end }: KeyEvents, disturbances: Disturbances): SpanIndex<Wait> {
  const byClient = new Map<string, Wait[]>();
  for (const campaign of campaigns) {
    const { client, calledAt, returnedAt, cancel, ttl } = campaign;
    const to = Math.min(returnedAt, cancel?.calledAt ?? end, disturbances.crashOf(campaign));
    const waits = slot(byClient, client, () => []);
    const wait = waits.at(-1);
    const ended = !wait || wait.last.outcome === 'ok' || wait.last.cancel || disturbances.crashOf(wait.last) < calledAt;
    const retries = !ended && wait.last.mode === campaign.mode && calledAt - wait.to <= retryShare * ttl;
    if (retries) Object.assign(wait, { to, last: campaign });
    else waits.push({ from: calledAt, to, client, first: campaign, last: campaign });
  }
  return new SpanIndex([...byClient.values()].flat(), (wait) => wait);
}
