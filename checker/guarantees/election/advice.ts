import type { Advice, GuaranteeAdvice } from '../../judgement.ts';
import { advice as ofLeases } from '../ownership/advice.ts';
import type { untested } from './guarantees.ts';
import { advice as ofSharedLocks } from './holders/advice.ts';

const stepDownByClock =
  "Step down by the leader's own monotonic clock, a little less than one TTL after it sent the last renewal that " +
  'succeeded. If the library cannot, put such a timer around it, or fence the work with a token.';

/** Advice for the cases in which the history shows more than the anomaly says. */
export const causes = {
  neverStepsDown: {
    cause:
      'The leader does not step down while it cannot renew. It goes on until the store tells it that it has lost the ' +
      'lock, if it listens at all.',
    remedy: stepDownByClock,
  },
  stepsDownLate: {
    cause:
      'The leader steps down by itself, but only after its lease has run out. It may count the TTL from the reply to a ' +
      'renewal, wait for a timeout or for several failures, or leave no margin.',
    remedy: `${stepDownByClock} If its timeouts can be set, make them add up to less than the TTL.`,
  },
  lateGrant: {
    cause:
      'The answer to a campaign was delayed until the lease that it granted had run out, and the client took it for a ' +
      'fresh win.',
    remedy:
      'Count the TTL from when the request was sent, not from when its reply came, and discard a win with no time ' +
      'left. After waiting in a queue, check that your own entry still exists.',
  },
  slowYes: {
    cause: 'The leader asked the store whether it led, and believed a yes that arrived after its lease had run out.',
    remedy: "After the store's answer, check a deadline that counts from when the last renewal was sent.",
  },
  neverRenews: {
    cause: 'The leader sent the store nothing for a whole TTL, so its lease ran out while it worked.',
    remedy:
      'Renew in the background at about a third of the TTL, and step down if that stops. If the lock is not meant to ' +
      'renew, give the length of your longest work with --set work-ms.',
  },
  stopsRenewing: {
    cause: 'After a fault the leader sent the store nothing more, and still believed that it led.',
    remedy: `Keep renewing after an error. ${stepDownByClock}`,
  },
  missesRefusal: {
    cause: 'The leader reached the store again and went on, so its renewals do not show it that it has lost the lock.',
    remedy: 'Give each term a name of its own, renew only a lock that still has that name, and step down otherwise.',
  },
  lockTaken: {
    cause: 'Another client, which had met a fault, probably freed or overwrote a lock that was not its own.',
    remedy: 'Make every write to the lock depend on its present owner, in one atomic step.',
  },
  outlivesOwner: {
    cause: "A crashed leader's lock stayed for longer than its lease. It may never expire, or grow with each renewal.",
    remedy: 'Give every lock a TTL or a session, and let a renewal set the TTL anew instead of adding to it.',
  },
  storeLostCounter: {
    cause: 'The servers had a fault, and probably lost the counter behind the tokens.',
    remedy: ofLeases['rising-tokens'].remedy,
  },
  strayRelease: {
    cause: 'A former leader resigned late, and probably released a lock that was no longer its own.',
    remedy: 'Check the owner and release in one atomic step, and give each term a name of its own.',
  },
  releasedTwice: {
    cause:
      'The leader had re-entered and resigned once, and the key passed on before its lease can have run out. That ' +
      'release was probably sent again after a timeout, and counted twice.',
    remedy: 'Give each release an id, and let the store remember it for as long as a copy can still arrive.',
  },
  wakesUnaware: {
    cause: 'The leader was frozen until its lease had run out, and did not look at its clock when it ran again.',
    remedy: stepDownByClock,
  },
  wallClock: {
    cause: "The lock measures its lease by a client's wall clock, which can jump.",
    remedy: "Let the store end leases, and count the leader's own deadline on a monotonic clock.",
  },
  falseWin: {
    cause:
      'A campaign met a fault, and its client then led without holding the lock. It may take an error, a timeout or a ' +
      'lost place in the queue for a win.',
    remedy: 'Lead only after a reply which says that the lock is yours. After an error, ask the store again.',
  },
  sameName: {
    cause: 'A client that had been restarted took what its former process had left in the store for its own.',
    remedy: 'Give each process a name of its own, such as the host name with a random suffix.',
  },
  versionsDiffer: {
    cause:
      'The two versions do not keep each other out, even without a fault. They probably use different names or formats for the lock.',
    remedy:
      'Release a version that takes both the old lock and the new one first, and drop the old one in the release after it.',
  },
  storeLostLock: {
    cause:
      'The key passed on before its lease can have run out, so the store forgot the lock, as after a restart without ' +
      'persistence or a failover to a lagging replica.',
    remedy: 'Keep the lock in a store that commits through a quorum before it answers, or fence the work with a token.',
  },
} satisfies Record<string, Pick<Advice, 'cause' | 'remedy'>>;

export const advice: Record<keyof typeof untested, GuaranteeAdvice> = {
  'one-leader': {
    promise: 'At most one client believes that it leads, unless it was frozen.',
    meaning: 'Two nodes do the work that only one may do, each sure that it is alone.',
    cause: 'The store gave the key to a second client while the first still believed that it led.',
    remedy: 'Make the leader step down before its lease can end, and give its work a fencing token.',
    anomalies: {
      'cut-off-leader': {
        cause: 'The leader could not renew, so its lease ran out, and it had not stepped down by then.',
        remedy: stepDownByClock,
      },
      'late-grant': causes.lateGrant,
      'after-failover': {
        cause:
          'A server failed or was cut off. Either the store forgot the lock, as after a restart without persistence ' +
          'or a failover to a lagging replica, or the leader could not renew and did not step down.',
        remedy:
          'Keep the lock in a store that commits through a quorum before it answers, and make the leader step down ' +
          'by its own clock when it cannot renew.',
      },
      'work-without-lead': {
        cause:
          'A copy went on with its work after it had lost or released the lock, or it works without looking at it.',
        remedy:
          'Stop the work in flight before the lease can end, and on SIGTERM before the lock is released. If it cannot be ' +
          'stopped, exit at once, or fence it with a token.',
      },
      'alternating-work': {
        cause:
          'Two copies were at work at the same time. One may not stop when it cannot renew, or they may not share one lock.',
        remedy: `${stepDownByClock} Give the program file won and lost too, and the story will show which copy was wrong.`,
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
  ...ofSharedLocks,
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
          'A client keeps renewing a lock or a place in the queue that it has given up or never knew of, or the ' +
          'waiters never tried again.',
        remedy:
          'Stop renewing whenever a campaign or a term ends, however it ends, and make waiters try again after an error.',
      },
      'blocked-reentry': {
        meaning: 'Code that takes the lock again while it holds it hangs or fails.',
        cause: 'The lock is not re-entrant, or it makes a holder queue behind the clients that wait for that holder.',
        remedy: 'Let the owner in at once, and count its holds. If the lock is not re-entrant, leave out reentrant=on.',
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
      'shared-token': {
        cause:
          'The counter behind the tokens went away with its key or is not raised atomically, or a client went on with ' +
          'the token of an earlier term.',
      },
      'falling-token': {
        cause:
          'A waiter was served out of the order in which the tokens were given, or the counter behind the tokens went away with its key.',
        remedy: `Serve waiters in the order of their tokens. ${ofLeases['rising-tokens'].remedy}`,
      },
    },
  },
  'fenced-effects': {
    ...ofLeases['fenced-effects'],
    anomalies: {
      ...ofLeases['fenced-effects'].anomalies,
      'unfenced-act': {
        cause: 'Two clients worked at once, and their work carried no token by which one could have been refused.',
        remedy: 'Mend what let two clients lead. Also give each term a rising token, and refuse work with an old one.',
      },
    },
  },
};
