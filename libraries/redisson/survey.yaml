loss: Never
token: Yes
change: Use `RFencedLock`
note: >-
  The checking use asks `isHeldByCurrentThread` before each step, and an attempt times out after a tenth of the TTL, so
  its yes is never much older than that.
disclaimer: >
  The page "Locks and synchronizers" says that a holder can be delayed and not know that it has lost the lock, and offers
  RFencedLock for that.
variants:
  fenced: --set recipe=fenced --set ttl-ms=5000
  checking: --set check=on --set ttl-ms=5000
  on Sentinel: --nodes 3 --set ttl-ms=5000
causes:
  - anomalies: [cut-off-leader]
    faults: [client-cut]
    uses: [on Sentinel]
    origin: library
    why: >-
      An `unlock` that is retried can count twice and free a re-entered lock, after a cut of less than half the TTL.
      [The details](findings/java-redisson.md). Longer cuts let the lock expire, which is by design.
  - anomalies: [after-failover, unfenced-act]
    faults: [partition]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [cut-off-leader, late-grant, two-leaders, after-failover, unfenced-act]
    origin: design
    why: >-
      The watchdog only logs a failed renewal, so the holder works on until `unlock` throws. `RFencedLock` does not
      prevent two holders either, but its token lets a resource refuse the former one.
bugs:
  - title: After a loss, the watchdog never renews that lock again
    report: redisson/redisson#3714
    symptom: [lost-lead]
    in: { phase: leading }
    shows: --library redisson@3.16.0 --set resign-after-loss=off --set ttl-ms=1500 --set base-ttl-ms=1500 --set check=on --nemesis client-pause
    fixed: --library redisson@3.16.1 --set resign-after-loss=off --set ttl-ms=1500 --set base-ttl-ms=1500 --set check=on --nemesis client-pause
  - title: One failed renewal ends all renewal
    report: The changelog of 3.44.0
    symptom: [two-leaders, cut-off-leader]
    in: { phase: leading, variant: brief }
    shows: --library redisson@3.43.0 --set ttl-ms=3000 --set check=off --set command-timeout-ms=300 --set retry-attempts=0 --set base-ttl-ms=3000 --nemesis client-cut
    fixed: --library redisson@3.44.0 --set ttl-ms=3000 --set check=off --set command-timeout-ms=300 --set retry-attempts=0 --set base-ttl-ms=3000 --nemesis client-cut
  - title: Re-entry breaks the next thread's renewal
    report: redisson/redisson#6144
    symptom: [lost-lead]
    in: { phase: leading }
    shows: --library redisson@3.45.1 --set ttl-ms=1500 --set base-ttl-ms=1500 --set check=on --nemesis none
    fixed: --library redisson@3.46.0 --set ttl-ms=1500 --set base-ttl-ms=1500 --set check=on --nemesis none
  - title: After a downgrade from write to read, the read lock is not renewed
    report: redisson/redisson#4217
    symptom: [lost-lead]
    in: { phase: leading, variant: downgrade }
    shows: --library redisson@3.17.0 --set recipe=read-write --set ttl-ms=1500 --set base-ttl-ms=1500 --set check=on --nemesis none
    fixed: --library redisson@3.17.1 --set recipe=read-write --set ttl-ms=1500 --set base-ttl-ms=1500 --set check=on --nemesis none
    note: >-
      3.17.1 renews that read lock. But after any re-entry, and so after a downgrade too, it may fail to renew the next
      thread's lock. That breaks the same episode one term later.
  - title: When one of two long readers unlocks, the other loses its hold
    report: redisson/redisson#1604
    symptom: [lost-lead]
    in: { phase: leading }
    shows: --library redisson@3.8.0 --set recipe=read-write --set ttl-ms=1500 --set base-ttl-ms=1500 --nemesis none
    fixed: --library redisson@3.8.1 --set recipe=read-write --set ttl-ms=1500 --set base-ttl-ms=1500 --nemesis none
    note: These releases do not start on Java 17. They ran with Java 11 first on the PATH.
not-reproduced:
  - title: The lock is granted although no replica confirmed it
    report: redisson/redisson#3994
    why: Not tried. It needs a cut between the primary and its replicas alone.
  - title: An interrupted waiter leaves a lock that is renewed for ever
    report: redisson/redisson#5358 and redisson/redisson#7272
    why: >
      It is not reliable. On 4.8.0 without faults, a key was never granted again in one of two runs whose waiters were interrupted,
      as with interrupt=on. The interrupt must arrive while the request that wins is under way.
