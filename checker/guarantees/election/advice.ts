import type { GuaranteeAdvice } from '../../judgement.ts';
import { advice as ofLeases } from '../ownership/advice.ts';
import type { untested } from './guarantees.ts';

export const advice: Record<keyof typeof untested, GuaranteeAdvice> = {
  'one-leader': {
    promise: 'At most one client believes that it leads, unless it was frozen.',
    meaning: 'Two nodes do the work that only one may do, each sure that it is alone.',
    cause: 'The store gave the key to a second client while the first still believed that it led.',
    remedy: 'Make the leader step down before its lease can end, and give its work a fencing token.',
    anomalies: {
      'cut-off-leader': {
        cause:
          'The leader could not reach the store, so its lease ran out. It steps down only when the store refuses a ' +
          'renewal, and no refusal could get through.',
        remedy:
          "Step down by the leader's own monotonic clock, a little less than one TTL after it sent the last renewal " +
          'that succeeded. If the library cannot, put such a timer around it, or fence the work with a token.',
      },
      'late-grant': {
        cause:
          'The answer to a campaign was delayed until the lease that it granted had run out, and the client took it ' +
          'for a fresh win.',
        remedy:
          'Count the TTL from when the request was sent, not from when its reply came, and discard a win with no ' +
          'time left. After waiting in a queue, check that your own entry still exists.',
      },
      'after-failover': {
        cause:
          'A server failed or was cut off. Either the store forgot the lock, as after a restart without persistence ' +
          'or a failover to a lagging replica, or the leader could not renew and did not step down.',
        remedy:
          'Keep the lock in a store that commits through a quorum before it answers, and make the leader step down ' +
          'by its own clock when it cannot renew.',
      },
      'two-leaders': {
        cause:
          "No fault of the leader's link or of the servers explains it. A former leader may have released a lock that " +
          'was no longer its own, the lease may not be renewed, or taking the lock may not be one atomic step.',
        remedy:
          'Check the owner and release in one atomic step. Renew well within the TTL, and take the lock with an ' +
          'atomic compare-and-set.',
      },
    },
  },
  'loss-noticed': {
    promise: 'A leader that was replaced finds out, once it can run and reach the store.',
    meaning: 'A former leader goes on working beside its successors until someone restarts it.',
    cause: 'The result of a renewal is ignored, or a renewal takes a lost lock again and counts that as a success.',
    remedy: 'Renew only a lock that is still your own, and tell the application as soon as a renewal is refused.',
    anomalies: { 'unnoticed-loss': {} },
  },
  'keeps-lead': {
    promise: 'A leader keeps the lead for as long as it wants it, if nothing goes wrong.',
    meaning: 'Long work is interrupted, and the lead moves from node to node on a healthy network.',
    cause: 'The lease is not renewed, renewal stopped after an earlier error, or another client freed the lock.',
    remedy: 'Renew in the background at about a third of the TTL, and keep renewing after an error.',
    anomalies: { 'lost-lead': {} },
  },
  recovers: {
    promise: 'When nobody leads and nothing is wrong, a waiting client soon wins.',
    meaning: 'The work stays stopped until someone steps in.',
    cause: 'A lock outlived its owner, or the waiting clients never tried again.',
    remedy: 'Give every lock a TTL or a session, and make waiters try again after an error.',
    anomalies: {
      'no-leader': {
        cause:
          'The lock of a crashed leader never expires, a client keeps renewing a lock or a place in the queue that it ' +
          'has given up, or the waiters never reconnected.',
      },
      'starved-waiter': {
        meaning: 'One node can never lead again. Nobody notices until it is the only one left.',
        cause: 'The waiter missed the signal that the key was free, or lost its connection or its place in the queue.',
        remedy: 'Look at the key again after subscribing and after reconnecting, and poll now and then as well.',
      },
    },
  },
  'rising-tokens': {
    ...ofLeases['rising-tokens'],
    anomalies: {
      'shared-token': {},
      'falling-token': {
        cause:
          'A waiter was served out of the order in which the tokens were given, a win arrived late, or the counter ' +
          'behind the tokens was lost.',
        remedy: `Serve waiters in the order of their tokens. ${ofLeases['rising-tokens'].remedy}`,
      },
    },
  },
  'fenced-effects': ofLeases['fenced-effects'],
};
