loss: When `Refresh` fails
token: No
change: Give `Refresh` a deadline
variants:
  on Sentinel: --nodes 3 --set ttl-ms=5000
causes:
  - anomalies: [after-failover, unnoticed-loss]
    faults: [partition]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [cut-off-leader, after-failover, unfenced-act]
    origin: library
    why: >-
      The README's watchdog ends the work when `Refresh` fails. On a dead link that takes a whole TTL, of which the
      lock has only two thirds left. [The details](findings/go-redislock.md).
