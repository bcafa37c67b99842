loss: Never
token: No
change: Use it only if tasks may overlap
note: >-
  Its docs call the lock experimental, and meant for short tasks. Their example also unlocks after a refusal, which
  the adapter does not.
disclaimer: >-
  Its docs say that it does not suit critical transactions, or work that needs a token or renewal.
causes:
  - anomalies: [two-leaders, cut-off-leader, unfenced-act]
    origin: store
    why: >-
      The server's `MutexAtomicLock.unLock` checks no owner. So an unlock that comes late, or that the client sends
      again after a lost reply, frees the successor's lock. alibaba/nacos#15279 led to locks with owners, which this
      client does not have.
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
