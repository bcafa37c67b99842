faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
variants:
  - flags: --set safe-update=on
    about: with the builder's safeUpdate(true)
    faults: [client-cut, client-pause]
disclaimer: >
  The README says that more than one process holds the lock if a task outlasts lockAtMostFor, and that the Redis provider may not
  be reliable when a primary fails.
causes:
  - anomalies: [cut-off-leader, late-grant, after-failover, two-leaders, lost-lead, unnoticed-loss, unfenced-act]
    faults: [client-cut, client-pause, slow-reply, lost-reply, pause, kill]
    origin: library
    why: >
      By default neither extend nor unlock checks who holds the key. In InternalRedisLockProvider, setKeyExpiration sends SET XX, so
      a holder whose lock has expired overwrites its successor's and is told that it still holds. deleteLock sends a plain DEL, so
      a late unlock frees the successor's lock. So does one that Lettuce sends again after a lost reply.
    remedy: Build the provider with safeUpdate(true). The runs under client-cut and client-pause then pass.
bugs:
  - title: A late unlock frees somebody else's lock
    report: lukas-krecan/ShedLock#2583
    symptom: [two-leaders, lost-lead]
    shows: --library shedlock@6.6.1 --nemesis client-cut
    fixed: --library shedlock@6.7.0 --set safe-update=on --nemesis client-cut
    note: Both episodes that cut off an unlock for longer than the lease show it. The check of the owner is still off by default in 7.10.1.
