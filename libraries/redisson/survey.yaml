faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
variants:
  - flags: --set interrupt=on
    about: with lockInterruptibly, and waiters that are interrupted
    faults: [none]
disclaimer: >
  The page "Locks and synchronizers" says that a holder can be delayed and not know that it has lost the lock, and offers
  RFencedLock for that.
causes:
  - anomalies: [no-leader, starved-waiter]
    faults: [none]
    origin: library
    why: >
      If a thread is interrupted while its request is under way, RedissonLock.lock throws, but the server may grant the lock all the
      same. The callback in tryAcquireAsync then starts the watchdog, which renews for ever a lock that nobody will unlock. See
      redisson/redisson#5358 and #7272.
    remedy: Use lock(), and do not interrupt the waiting thread, as in the first row.
  - anomalies: [unfenced-act]
    faults: [slow-reply]
    origin: design
    why: >
      isHeldByCurrentThread asks the server. While replies are held up the watchdog's next renewal waits too, so the lock expires,
      and the yes arrives when a rival holds it. RLock has no token with which the work could be refused.
bugs:
  - title: After a loss, the watchdog never renews that lock again
    report: redisson/redisson#3714
    symptom: [lost-lead]
    shows: --library redisson@3.16.0 --scenario libraries/redisson/pause-once.yaml
    fixed: --library redisson@3.16.1 --scenario libraries/redisson/pause-once.yaml
not-reproduced:
  - title: One failed renewal ends all renewal
    report: The changelog of 3.44.0
    why: >
      It needs a short command timeout. With 200 ms, the client could not even connect on a busy machine, and it was not tried again.
  - title: Re-entry breaks the next thread's renewal
    report: redisson/redisson#6144
    why: Not run, for lack of time. The option entries=2 is meant to show it on 3.45.1, without faults.
  - title: The lock is granted although no replica confirmed it
    report: redisson/redisson#3994
    why: Not tried, for lack of time. It needs a primary with replicas.
