loss: Never
token: No
change: Set `safeUpdate(true)`
note: >-
  The faults last in proportion to the TTL, so at the README's 10 minutes they would be outages of that order.
disclaimer: >
  The README says that more than one process holds the lock if a task outlasts lockAtMostFor, and that the Redis provider may not
  be reliable when a primary fails.
variants:
  safe update: --set safe-update=on --set ttl-ms=5000
  on Sentinel: --nodes 3 --set ttl-ms=5000
causes:
  - anomalies: [after-failover, unfenced-act]
    faults: [partition]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [two-leaders, cut-off-leader, unfenced-act]
    faults: [lost-reply]
    origin: library
    why: >-
      By default an unlock is a plain DEL. If its reply is lost, Lettuce sends it again, and it frees the successor's
      lock. No task has to outlast `lockAtMostFor` for that. [The details](findings/java-shedlock.md).
bugs:
  - title: A late unlock frees somebody else's lock
    report: lukas-krecan/ShedLock#2583
    symptom: [two-leaders, lost-lead]
    shows: --library shedlock@6.6.1 --set ttl-ms=1500 --set base-ttl-ms=1500 --set renewal=on --nemesis client-cut
    fixed: --library shedlock@6.7.0 --set safe-update=on --set ttl-ms=1500 --set base-ttl-ms=1500 --set renewal=on --nemesis client-cut
    note: Both episodes that cut off an unlock for longer than the lease show it. The check of the owner is still off by default in 7.10.1.
