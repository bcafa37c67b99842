loss: It does not, until `unlock` throws
token: No
change: Keep the work far below `expireAfter`
variants:
  renewing: --set renewal=on
  sentinel: --nodes 3
causes:
  - anomalies: [after-failover]
    faults: [partition, pause, kill]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [late-grant, cut-off-leader, two-leaders, unfenced-act]
    origin: design
    why: >-
      By default the lock is not renewed, and `lock` and `renewLock` report what the server answered, however long the
      reply took. The TTL runs from when the server got the request, so a late reply or a pause leaves the holder less
      time than it thinks, or none.
bugs:
  - title: Unlock checks the owner in one request and deletes in another
    report: spring-projects/spring-integration#8699
    symptom: [two-leaders, lost-lead]
    in: { phase: resigning }
    budget: 15
    shows: --library spring-integration@6.1.2 --set ttl-ms=1500 --set base-ttl-ms=1500 --set renewal=on --nemesis slow-reply
    fixed: --library spring-integration@6.1.3 --set ttl-ms=1500 --set base-ttl-ms=1500 --set renewal=on --nemesis slow-reply
    note: >
      These releases have no renewLock, so the adapter renews by entering the lock again.
