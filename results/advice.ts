import type { Violation } from '../checker/judgement.ts';

export interface Advice {
  /** What the violation would mean in production. */
  meaning: string;
  cause: string;
  remedy: string;
}

const failover =
  'A failover promoted a replica that had not seen the latest writes, or a cut-off server kept answering.';
const quorum = 'Keep this data in a store that commits through a quorum before it answers.';

/** Keyed by guarantee, or by `guarantee/anomaly`. An anomaly's entry takes what it lacks from its guarantee's. */
const table: Record<string, Partial<Advice>> = {
  linearizable: {
    meaning: 'Clients can act on a value that is no longer true, so a CAS on this store cannot decide who owns what.',
    cause: `${failover} A client that sends a request twice can do the same.`,
    remedy: `Read from the leader or a quorum, and turn off the client's retries. ${quorum}`,
  },
  'linearizable/stale-read': {
    meaning: 'A node can read an old owner or an old value after the new one was confirmed, and act on it.',
    cause: 'The read came from a cache, a lagging replica or a cut-off server, or a failover lost the newer write.',
    remedy:
      'Use consistent reads wherever a decision rests on them. If the write itself was lost, commit through a quorum.',
  },
  'exclusive-grants': {
    meaning:
      'Two nodes work on one thing, each sure that it is alone: jobs run twice, and writes overwrite each other.',
    cause: `${failover} Without a fault, suspect the lease logic.`,
    remedy: `${quorum} Otherwise treat the lease as a hint, and make the work safe to do twice.`,
  },
  'exclusive-grants/revived-lease': {
    cause: 'A heartbeat renewed the lease without checking that it was still alive, or it reached a cut-off server.',
    remedy: 'Make a heartbeat compare the owner and extend the lease in one atomic step, on a quorum.',
  },
  'rising-tokens': {
    meaning: 'Fencing fails: whatever checks the tokens can accept a former owner, or refuse the true one.',
    cause: 'The counter behind the tokens was lost in a failover, went away with its key, or is not raised atomically.',
    remedy: "Take tokens from a counter that a quorum commits and that outlives the lease, such as etcd's revision.",
  },
  'fenced-effects': {
    meaning: "A former owner's late work lands on top of its successor's.",
    cause: 'Whatever the lease protects does not compare tokens, or not in the same step as the write.',
    remedy: 'Keep the highest accepted token beside the data, and refuse a lower one in the same transaction.',
  },
  'fenced-effects/unfenced-act': {
    cause: 'An owner stalled, or was never told that it had lost the lease, and its work carried no token.',
    remedy: 'Give each grant a rising token, and have the protected resource refuse old ones. No TTL is long enough.',
  },
  recovers: {
    meaning: 'After an outage nobody can become the owner, so the work stays stopped until someone steps in.',
    cause:
      'Clients kept dead connections or an old leader, no failover happened, or a lease was left without an expiry.',
    remedy: "Read the servers' logs in the run's folder. Check that clients reconnect, and that every lease has a TTL.",
  },
};

export function adviceFor({ guarantee, anomaly }: Violation): Advice | undefined {
  const { meaning, cause, remedy } = { ...table[guarantee], ...table[`${guarantee}/${anomaly}`] };
  return meaning && cause && remedy ? { meaning, cause, remedy } : undefined;
}
