loss: It does not
token: No
change: Set `safeUpdate(true)`
note: >-
  The faults last in proportion to the TTL, so at the README's 10 minutes they would be outages of that order.
disclaimer: >
  The README says that more than one process holds the lock if a task outlasts lockAtMostFor, and that the Redis provider may not
  be reliable when a primary fails.
variants:
  safe update: --set safe-update=on
  extending: --set renewal=on
  extending, safe update: --set renewal=on --set safe-update=on
  sentinel: --nodes 3
causes:
  - anomalies: [after-failover]
    faults: [partition, pause, kill]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [late-grant, cut-off-leader, unfenced-act]
    origin: design
    why: >-
      `lockAtMostFor` runs from when the server got the request, and nothing tells a task that it is over.
  - anomalies: [two-leaders, lost-lead, unnoticed-loss]
    origin: library
    why: >-
      By default neither `extend` nor `unlock` checks who holds the key. In `InternalRedisLockProvider`,
      `setKeyExpiration` sends SET XX, so a holder whose lock has expired overwrites its successor's and is told that
      it still holds. `deleteLock` sends a plain DEL, so a late unlock frees the successor's lock. So does one that
      Lettuce sends again after a lost reply.
    remedy: >-
      Build the provider with `safeUpdate(true)`.
bugs:
  - title: A late unlock frees somebody else's lock
    report: lukas-krecan/ShedLock#2583
    symptom: [two-leaders, lost-lead]
    shows: --library shedlock@6.6.1 --set ttl-ms=1500 --set base-ttl-ms=1500 --set renewal=on --nemesis client-cut
    fixed: --library shedlock@6.7.0 --set safe-update=on --set ttl-ms=1500 --set base-ttl-ms=1500 --set renewal=on --nemesis client-cut
    note: Both episodes that cut off an unlock for longer than the lease show it. The check of the owner is still off by default in 7.10.1.
