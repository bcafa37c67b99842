import type { GuaranteeAdvice } from '../judgement.ts';

const failover =
  'A failover promoted a replica that had not seen the latest writes, or a cut-off server kept answering.';
const quorum = 'Keep this data in a store that commits through a quorum before it answers.';

const linearizable: GuaranteeAdvice = {
  promise: 'The store behaves as one copy of the data, changed by one call at a time.',
  meaning: 'Clients can act on a value that is no longer true, so a CAS on this store cannot decide who owns what.',
  cause: `${failover} A client that sends a request twice can do the same.`,
  remedy: `Read from the leader or a quorum, and turn off the client's retries. ${quorum}`,
  anomalies: {
    'stale-read': {
      meaning: 'A node can read an old owner or an old value after the new one was confirmed, and act on it.',
      cause: 'The read came from a cache, a lagging replica or a cut-off server, or a failover lost the newer write.',
      remedy:
        'Use consistent reads wherever a decision rests on them. If the write itself was lost, commit through a quorum.',
    },
    'lost-write': {
      meaning: 'A confirmed change of owner is undone, and a CAS on the old value lets a second owner in.',
      cause: failover,
      remedy: quorum,
    },
    'two-cas-winners': {
      meaning: 'Two nodes each win the same election.',
      cause: `${failover} Without a fault, the comparison and the write are not one step.`,
      remedy: `Use the store's own atomic CAS. ${quorum}`,
    },
    'false-mismatch': {
      meaning: 'A node is told that it lost an election that it should have won, or did win.',
      cause: 'The CAS was compared with an old copy of the data, or was sent twice and refused the second time.',
    },
    'failed-write-read': {
      meaning: 'A node that was told that it failed can be the owner without knowing it.',
      cause: 'The client reports an unknown outcome, such as a timeout, as a failure, or it sent the request twice.',
      remedy: "Report a failure only where the request certainly had no effect, and turn off the client's retries.",
    },
    'unwritten-value': {
      meaning: 'A node acts on a value that no client wrote.',
      cause: 'The key did not start empty, something outside the history wrote to it, or the value was damaged.',
      remedy: 'Give the starting value with --initial, and check that every writer is in the history.',
    },
    'future-read': {
      meaning: 'As recorded, a node saw a value before anyone had sent it.',
      cause: 'Most likely the history is out of order: a call was logged after its request left, or clocks differ.',
      remedy: 'Record each call before it is sent, and order all events by one clock.',
    },
    'two-holders': {
      meaning: 'Two nodes hold one lock.',
      cause: `${failover} A lock that expires does the same.`,
      remedy: `Judge a lock that expires with --model ownership. ${quorum}`,
    },
  },
};

export const advice = { linearizable };
