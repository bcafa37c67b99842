loss: It does not, until `release` raises
token: No
change: Keep the work far below the timeout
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
      The lock does not renew itself, and `acquire` and `reacquire` return true however late the reply comes. The TTL
      runs from when the server got the request, so a late reply or a pause leaves the holder less time than it
      thinks, or none.
bugs:
  - title: The asyncio lock forgets its token before it releases, so a cancelled release cannot be repeated
    report: https://github.com/redis/redis-py/issues/3847
    symptom: [no-leader, starved-waiter]
    shows: --library redis-py@7.1.1 --set cancel-release=on --set ttl-ms=1000 --nemesis none
    fixed: --library redis-py@7.2.0 --set cancel-release=on --set ttl-ms=1000 --nemesis none
    note: The workload never cancels a resign, so with this option the adapter does.
