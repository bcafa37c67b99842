faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
variants:
  - flags: --set expiry-ttls=4
    about: The lock outlasts the longest piece of work, unless a fault holds that work up.
    faults: [none, lost-reply]
causes:
  - anomalies: [two-leaders, cut-off-leader, after-failover, unfenced-act]
    origin: design
    why: >
      The lock cannot be renewed and gives no signal of loss. On the server, MutexAtomicLock.tryLock grants it again once its time
      has passed, so a holder that works for longer overlaps its successor. MutexAtomicLock.unLock checks no owner, so that holder's
      unlock then frees the successor's lock too. Neither needs a fault, and the anomaly only says which one was near.
    remedy: Give the lock an expiry well above the longest piece of work, as in the second table.
  - anomalies: [late-grant]
    faults: [slow-reply]
    origin: design
    why: >
      The server counts the expiry from when it gets the request, and LockGrpcClient.lock returns its answer however late that comes.
bugs:
  - title: Anybody's unlock frees the lock
    report: alibaba/nacos#15279
    symptom: [two-leaders]
    in: { phase: resigning }
    budget: 15
    shows: --library nacos@3.1.1 --set ttl-ms=3000 --set work-ms=2400 --nemesis client-cut
    note: >
      The successor must still be at work when the late unlock arrives, so work-ms is near the TTL. The defect is
      in the server, here 3.1.0. By the report, later servers have locks with owners. We have not run one.
