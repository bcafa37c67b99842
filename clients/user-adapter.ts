import type { Launchers } from './launchers.ts';
import type { Limits } from './instance.ts';
import type { RunContext, Testbed } from '../cluster/testbed.ts';

/** A user's adapter, ready to be started once for each client. */
export interface UserAdapter extends RunContext {
  launchers: Launchers;
  limits: Limits;
  /** The `--set` pairs. */
  settings: Readonly<Record<string, string>>;
  /** What the verdict of an election must say of how it ran. */
  electorRemark?: string;
}

/** A testbed whose clients are a user's adapter, if it has one. `connect` gives the link that the adapter is to use. */
export interface AdapterTestbed extends Testbed {
  adapter?: UserAdapter;
}
