loss: Never
token: No
change: Shorten `socket_timeout`
variants:
  on Sentinel: --nodes 3
causes:
  - anomalies: [after-failover]
    faults: [partition]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [cut-off-leader, late-grant, two-leaders, after-failover, unfenced-act]
    origin: design
    why: >-
      The lock does not renew itself, and its TTL runs from when the server got the request. `acquire` accepts any
      reply within `socket_timeout`, whose default of 5 s is the whole TTL here, so it can return with less time left
      than the work takes.
bugs:
  - title: The asyncio lock forgets its token before it releases, so a cancelled release cannot be repeated
    report: https://github.com/redis/redis-py/issues/3847
    symptom: [no-leader, starved-waiter]
    shows: --library redis-py@7.1.1 --set cancel-release=on --set ttl-ms=1000 --nemesis none
    fixed: --library redis-py@7.2.0 --set cancel-release=on --set ttl-ms=1000 --nemesis none
    note: The workload never cancels a resign, so with this option the adapter does.
