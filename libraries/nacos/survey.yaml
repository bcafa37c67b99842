loss: Never
token: No
change: Use it only if tasks may overlap
note: >-
  Its docs call the lock experimental, and meant for short tasks. Their example also unlocks after a refusal, which
  the adapter does not.
disclaimer: >-
  Its docs say that it does not suit critical transactions, or work that needs a token or renewal.
causes:
  - anomalies: [late-grant, cut-off-leader, two-leaders, after-failover, unfenced-act]
    origin: design
    why: >-
      The lock cannot be renewed and gives no signal of loss. The server counts the expiry from when it gets the
      request, so a late reply or a pause leaves the holder less time than it thinks. `MutexAtomicLock.unLock` checks
      no owner, so a late unlock frees the successor's lock too.
bugs:
  - title: Anybody's unlock frees the lock
    report: alibaba/nacos#15279
    symptom: [two-leaders]
    in: { phase: resigning }
    budget: 15
    shows: --library nacos@3.1.1 --set ttl-ms=3000 --set work-ms=2400 --set base-ttl-ms=3000 --nemesis client-cut
    note: >
      The successor must still be at work when the late unlock arrives, so work-ms is near the TTL. The defect is
      in the server, here 3.1.0. By the report, later servers have locks with owners. We have not run one.
