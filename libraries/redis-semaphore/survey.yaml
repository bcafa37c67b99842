loss: When the server answers
token: No
change: Stop work by your own timer
variants:
  on Sentinel: --nodes 3 --set ttl-ms=5000
causes:
  - anomalies: [after-failover]
    faults: [partition, pause, kill]
    origin: store
    why: >-
      On Sentinel, Redis replicates asynchronously, and a primary that is cut off goes on taking writes. So a failover
      can give the lock to a second client.
  - anomalies: [cut-off-leader, unfenced-act]
    origin: library
    why: >-
      `_processRefresh` in src/Lock.ts reports a loss only when Redis answers that the key is gone. It has no deadline, and
      skips further refreshes while one is open, so a holder that gets no answer stays acquired past its `lockTimeout`.
  - anomalies: [late-grant]
    origin: library
    why: >-
      `acquireMutex` in src/mutex/acquire.ts takes Redis's OK for a fresh lock, however long the reply took. The holder
      finds out only at its first refresh, 0.8 TTLs later.
bugs:
  - title: A refresh that finds the key gone creates it again, so the holder never hears of its loss
    report: https://github.com/swarthy/redis-semaphore/issues/175
    symptom: [unnoticed-loss]
    shows: --library redis-semaphore@5.3.0 --set ttl-ms=1000 --nemesis client-pause
    fixed: --library redis-semaphore@5.3.1 --set ttl-ms=1000 --nemesis client-pause
