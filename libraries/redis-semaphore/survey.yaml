faults: [none, client-cut, client-pause, client-crash, slow-reply, lost-reply, pause, kill]
bugs:
  - title: A refresh that finds the key gone creates it again, so the holder never hears of its loss
    report: https://github.com/swarthy/redis-semaphore/issues/175
    symptom: [unnoticed-loss]
    shows: --library redis-semaphore@5.3.0 --nemesis client-pause
    fixed: --library redis-semaphore@5.3.1 --nemesis client-pause
causes:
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
