loss: Never
token: No
change: Shorten the command timeout
disclaimer: >-
  The Javadoc of `RedisLockRegistry` says that unlocking an expired lock is a critical error, since the resources that
  it protects may be compromised.
variants:
  on Sentinel: --nodes 3 --set ttl-ms=5000
causes:
  - anomalies: [after-failover, unfenced-act]
    faults: [partition]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [cut-off-leader, late-grant, two-leaders, after-failover, unfenced-act]
    origin: design
    why: >-
      By default the lock is not renewed, and its TTL runs from when the server got the request. Lettuce's command
      timeout is as long as the TTL, so `lock` can return with less time left than the work takes.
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
