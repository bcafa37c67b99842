import type { GuaranteeAdvice } from '../../judgement.ts';
import type { untested } from './guarantees.ts';

const failover =
  'A failover promoted a replica that had not seen the latest writes, or a cut-off server kept answering.';
const quorum = 'Keep this data in a store that commits through a quorum before it answers.';

export const advice: Record<keyof typeof untested, GuaranteeAdvice> = {
  'exclusive-grants': {
    promise: 'Two owners never hold one key at once.',
    meaning:
      'Two nodes work on one thing, each sure that it is alone: jobs run twice, and writes overwrite each other.',
    cause: `${failover} Without a fault, suspect the lease logic.`,
    remedy: `${quorum} Otherwise treat the lease as a hint, and make the work safe to do twice.`,
    anomalies: {
      'revived-lease': {
        cause:
          'A heartbeat renewed the lease without checking that it was still alive, or it reached a cut-off server.',
        remedy: 'Make a heartbeat compare the owner and extend the lease in one atomic step, on a quorum.',
      },
    },
  },
  'rising-tokens': {
    promise: 'Each new owner gets a higher token than any before it.',
    meaning: 'Fencing fails: whatever checks the tokens can accept a former owner, or refuse the true one.',
    cause: 'The counter behind the tokens was lost in a failover, went away with its key, or is not raised atomically.',
    remedy: "Take tokens from a counter that a quorum commits and that outlives the lease, such as etcd's revision.",
  },
  'fenced-effects': {
    promise: 'The work of a former owner is refused.',
    meaning: "A former owner's late work lands on top of its successor's.",
    cause: 'Whatever the lease protects does not compare tokens, or not in the same step as the write.',
    remedy: 'Keep the highest accepted token beside the data, and refuse a lower one in the same transaction.',
    anomalies: {
      'unfenced-act': {
        cause: 'An owner stalled, or was never told that it had lost the lease, and its work carried no token.',
        remedy:
          'Give each grant a rising token, and have the protected resource refuse old ones. No TTL is long enough.',
      },
    },
  },
  recovers: {
    promise: 'Work goes on again, under an owner, soon after the last fault heals.',
    meaning: 'After an outage nobody can become the owner, so the work stays stopped until someone steps in.',
    cause:
      'Clients kept dead connections or an old leader, no failover happened, or a lease was left without an expiry.',
    remedy: "Read the servers' logs in the run's folder. Check that clients reconnect, and that every lease has a TTL.",
  },
};
