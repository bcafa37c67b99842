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
    'release-of-free-lock': {
      meaning: 'A node is told that it released a lock that it had already lost, so it never learns of the loss.',
      cause: `The store accepts any release, or the lock expired. ${failover}`,
      remedy: 'Refuse a release by anyone but the holder. Judge a lock that expires with --model ownership.',
    },
    'release-by-non-holder': {
      meaning: 'One node can free the lock of another, and let a second holder in.',
      cause: 'The store does not check who releases, or counts acquires and releases wrongly.',
      remedy:
        "Compare the owner and release in one step. If an owner outlives its process, name it in the calls' `owner`.",
    },
    'too-many-holders': {
      meaning: 'More nodes use a resource at once than it can bear.',
      cause: `${failover} A release that is sent twice does the same.`,
      remedy: `Make releases safe to repeat. ${quorum}`,
    },
    'falling-token': {
      meaning: 'A resource that checks tokens refuses the rightful holder, and accepts a former one.',
      cause: `The counter behind the tokens went back. ${failover}`,
      remedy: `Take the token in the same step as the lock. ${quorum}`,
    },
    'shared-token': {
      meaning: 'A resource that checks tokens cannot tell two holders apart.',
      cause: `The counter behind the tokens was not raised, or went back. ${failover}`,
      remedy: `Take the token in the same step as the lock. ${quorum}`,
    },
    'lost-value': {
      meaning: 'A message or an element that the store confirmed is missing.',
      cause: `${failover} A removal whose answer was lost, and that is recorded as failed, looks the same.`,
      remedy: `Record an unknown outcome as info. ${quorum}`,
    },
    'duplicate-delivery': {
      meaning: 'Two consumers do the same job.',
      cause: `The store delivers at least once, or the client sent an addition twice. ${failover}`,
      remedy: "Make the work safe to do twice, and turn off the client's retries.",
    },
    'out-of-order': {
      meaning: 'A consumer handles a later change before an earlier one.',
      cause: 'The values lie in several partitions, or one was put back after a failure.',
      remedy: 'Keep what must stay in order in one partition. If order does not matter, use --model unordered-queue.',
    },
    'false-empty': {
      meaning: 'A consumer stops or sleeps while work is waiting.',
      cause: 'The removal looked at one partition or a lagging replica, or gave up when it met contention.',
      remedy: 'Ask again before taking an empty answer for the end. Record a removal that only timed out as fail.',
    },
    'count-too-low': {
      meaning: 'Confirmed additions are missing from the count, for a while or for good.',
      cause: `Two additions read the same count and overwrote each other, or the read was stale. ${failover}`,
      remedy: `Use the store's atomic increment, and consistent reads. ${quorum}`,
    },
    'count-too-high': {
      meaning: 'The count holds more than was ever added.',
      cause: 'An addition was sent twice, or took effect although it was reported as failed.',
      remedy: "Turn off the client's retries, and record an unknown outcome as info.",
    },
  },
};

export const advice = { linearizable };
