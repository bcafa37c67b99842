loss: When the server answers
token: No
change: Stop work by your own timer
variants:
  on Sentinel: --nodes 3 --set ttl-ms=5000
causes:
  - anomalies: [after-failover, unnoticed-loss]
    faults: [partition, pause, kill]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [cut-off-leader, late-grant, unfenced-act]
    origin: library
    why: >-
      The lock keeps no deadline of its own. Its first refresh comes 0.8 TTLs after the reply that granted it, however
      late that was, and a refresh that gets no answer reports no loss. [The
      details](findings/node-redis-semaphore.md).
bugs:
  - title: A refresh that finds the key gone creates it again, so the holder never hears of its loss
    report: https://github.com/swarthy/redis-semaphore/issues/175
    symptom: [unnoticed-loss]
    shows: --library redis-semaphore@5.3.0 --set ttl-ms=1000 --nemesis client-pause
    fixed: --library redis-semaphore@5.3.1 --set ttl-ms=1000 --nemesis client-pause
